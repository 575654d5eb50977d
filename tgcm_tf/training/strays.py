"""Plants sentences from elsewhere in a corpus into its paragraphs, which teaches a network what does not belong."""

from collections.abc import Sequence

import numpy as np

from tgcm_tf.core.paragraphs import MAX_SENTENCES

# A corpus keeps a document's paragraphs together, so distance in it stands for how unlike two of them are.
# Each row is a share of the strays, and the least and most distance: the same document, the same kind, anything.
_DISTANCES = ((0.25, 1, 3), (0.55, 10, 1000), (0.2, 1, None))
_TWO_STRAYS = 0.12
_NOTHING_BUT_STRAYS = 0.08


def plant(corpus: Sequence[list[str]], index: int, rng: np.random.Generator) -> tuple[list[str], list[str]]:
    """What is kept of a paragraph, in order, and the strays that join it.

    Half of the time they replace sentences, so that a paragraph's length does not give them away.
    """
    own = corpus[index]
    kind = rng.random()
    salad = kind < _NOTHING_BUT_STRAYS
    wanted = len(own) - 1 if salad else 1 + (kind < _NOTHING_BUT_STRAYS + _TWO_STRAYS and len(own) > 3)
    drawn = (draw_stray(corpus, index, rng, far=salad) for _ in range(wanted))
    strays = [sentence for sentence in dict.fromkeys(drawn) if sentence not in own]
    if salad or len(own) + len(strays) > MAX_SENTENCES or (rng.random() < 0.5 and len(own) > 2):
        own = [own[place] for place in sorted(rng.permutation(len(own))[len(strays) :])]
    return own, strays


def draw_stray(corpus: Sequence[list[str]], index: int, rng: np.random.Generator, far: bool = False) -> str:
    """A sentence from some way off the paragraph at `index`. With `far`, not from the few paragraphs around it."""
    choices = _DISTANCES[far:]
    shares = np.array([share for share, _, _ in choices])
    _, least, most = choices[rng.choice(len(choices), p=shares / shares.sum())]
    if most is None:
        distance = rng.integers(len(corpus))
    else:
        distance = rng.choice([-1, 1]) * int(least * ((most + 1) / least) ** rng.random())
    source = corpus[int(index + distance) % len(corpus)]
    return source[rng.integers(len(source))]
