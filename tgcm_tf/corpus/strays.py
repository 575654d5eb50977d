"""Data augmentation that adds stray and repeated sentences, so that a network learns which ones belong."""

from collections.abc import Sequence

import numpy as np

from tgcm_tf.core.paragraphs import MAX_SENTENCES

# A corpus keeps a document's paragraphs together, so distance in it stands for how unlike two of them are.
# Each row is a share of the strays, and the least and most distance: the same document, the same kind, anything.
_DISTANCES = ((0.25, 1, 3), (0.55, 10, 1000), (0.2, 1, None))
_TWO_STRAYS = 0.12
_NOTHING_BUT_STRAYS = 0.08
_REPEATS = 0.2
_LEAD_INS = "Again,", "Also,", "In fact,", "In other words,", "So", "And"


def plant_fault(corpus: Sequence[list[str]], index: int, rng: np.random.Generator) -> tuple[list[str], list[str]]:
    """Adds strays or repeats to a paragraph. Returns the sentences that belong, in order, and those that do not."""
    return repeat(corpus[index], rng) if rng.random() < _REPEATS else plant(corpus, index, rng)


def repeat(sentences: list[str], rng: np.random.Generator) -> tuple[list[str], list[str]]:
    """Repeats one sentence. Returns the others, and that sentence with its copies, half of them slightly reworded.

    The original counts as out of place too, since nothing tells it from a copy.
    """
    place = int(rng.integers(len(sentences)))
    original, others = sentences[place], sentences[:place] + sentences[place + 1 :]
    copies = [_reword(original, rng) if rng.random() < 0.5 else original for _ in range(rng.choice([1, 1, 1, 2, 3]))]
    if len(copies) > 1:  # so that some paragraphs are mostly copies
        others = others[: rng.integers(len(others)) + 1]
    return others[: MAX_SENTENCES - 1 - len(copies)], [original, *copies]


def _reword(sentence: str, rng: np.random.Generator) -> str:
    """The sentence with up to a quarter of its words dropped or moved, and sometimes with a lead-in."""
    words = sentence.split()
    if len(words) > 4:
        size = rng.integers(len(words) // 4) + 1
        start = rng.integers(len(words) - size)
        taken, words = words[start : start + size], words[:start] + words[start + size :]
        if rng.random() < 0.4:
            place = rng.integers(len(words))
            words[place:place] = taken
    return " ".join([rng.choice(_LEAD_INS), *words] if rng.random() < 0.25 else words)


def plant(corpus: Sequence[list[str]], index: int, rng: np.random.Generator) -> tuple[list[str], list[str]]:
    """Adds strays to a paragraph. Returns its remaining sentences, in order, and the strays.

    Half of the time they replace sentences, so that a paragraph's length does not give them away.
    """
    own = corpus[index]
    kind = rng.random()
    all_strays = kind < _NOTHING_BUT_STRAYS
    wanted = len(own) - 1 if all_strays else 1 + (kind < _NOTHING_BUT_STRAYS + _TWO_STRAYS and len(own) > 3)
    drawn = (draw_stray(corpus, index, rng, far=all_strays) for _ in range(wanted))
    strays = [sentence for sentence in dict.fromkeys(drawn) if sentence not in own]
    if all_strays or len(own) + len(strays) > MAX_SENTENCES or (rng.random() < 0.5 and len(own) > 2):
        own = [own[place] for place in sorted(rng.permutation(len(own))[len(strays) :])]
    return own, strays


def draw_stray(corpus: Sequence[list[str]], index: int, rng: np.random.Generator, far: bool = False) -> str:
    """Samples a sentence from elsewhere in the corpus. With `far`, not from the paragraphs next to `index`."""
    choices = _DISTANCES[far:]
    shares = np.array([share for share, _, _ in choices])
    _, least, most = choices[rng.choice(len(choices), p=shares / shares.sum())]
    if most is None:
        distance = rng.integers(len(corpus))
    else:
        distance = rng.choice([-1, 1]) * int(least * ((most + 1) / least) ** rng.random())
    source = corpus[int(index + distance) % len(corpus)]
    return source[rng.integers(len(source))]
