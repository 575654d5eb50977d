"""Sampling the sentence pairs on which a judge is trained."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tgcm_tf.corpus.strays import draw_stray

# Where a pair's second sentence is: straight after the first, later in the same paragraph, or in another paragraph.
NEXT, LATER, APART = range(3)
_SHARES = 0.42, 0.36, 0.22


class Pair(NamedTuple):
    """Two sentences, and whether the second is `NEXT`, `LATER` or `APART`."""

    first: str
    second: str
    kind: int


def draw_pairs(corpus: Sequence[list[str]], each: int, rng: np.random.Generator) -> Iterator[Pair]:
    """Samples up to `each` different pairs from every paragraph. Paragraphs must have two sentences or more."""
    for index, sentences in enumerate(corpus):
        drawn = (_draw(corpus, index, kind, rng) for kind in rng.choice(3, each, p=_SHARES))
        for pair in dict.fromkeys(drawn):
            if pair.first != pair.second and (pair.kind != APART or pair.second not in sentences):
                yield pair


def _draw(corpus: Sequence[list[str]], index: int, kind: int, rng: np.random.Generator) -> Pair:
    sentences = corpus[index]
    count = len(sentences)
    if kind == APART:
        return Pair(sentences[rng.integers(count)], draw_stray(corpus, index, rng), APART)
    # Small gaps are likelier, since the judge is mostly asked about sentences that are close together.
    gap = min(1 + rng.geometric(0.55), count - 1) if kind == LATER else 1
    first = rng.integers(count - gap)
    return Pair(sentences[first], sentences[first + gap], NEXT if gap == 1 else LATER)
