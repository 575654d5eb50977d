"""Sound paragraphs, each with the faults that a review should find."""

import zlib
from pathlib import Path

import numpy as np

from corpora import Placed, read_placed, sample

KINDS = "sound", "stray", "shuffled", "moved", "same"


def spoiled(data: Path, name: str, split: str, most: int) -> list[dict[str, list[str]]]:
    """A sample of a set's paragraphs, each in every kind that it allows.

    `stray` adds a sentence of another document of the set in a random place, and `same` one of its own document.
    """
    corpus = [p for p in read_placed(data, name, split) if len(set(p.sentences)) == len(p.sentences) > 1]
    return [_kinds(paragraph, corpus) for paragraph in sample(corpus, most)]


def _kinds(paragraph: Placed, corpus: list[Placed]) -> dict[str, list[str]]:
    own = paragraph.sentences
    rng = np.random.default_rng(zlib.crc32(own[0].encode()))  # so that a larger sample has the same faults
    order = np.arange(len(own))
    while (np.diff(order) > 0).all():
        rng.shuffle(order)
    moved, (source, target) = list(own), rng.permutation(len(own))[:2]
    moved.insert(target, moved.pop(source))
    made = {"sound": own, "shuffled": [own[index] for index in order], "moved": moved}
    for kind in "stray", "same":
        sources = (each for each in corpus if (each.document == paragraph.document) == (kind == "same"))
        if strays := [sentence for each in sources for sentence in each.sentences if sentence not in own]:
            place = rng.integers(len(own) + 1)
            made[kind] = [*own[:place], strays[rng.integers(len(strays))], *own[place:]]
    return made
