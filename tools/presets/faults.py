"""Sound paragraphs among their neighbours, each with the faults that a review should find."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from corpora import Placed, read_placed, sample
from tgcm_tf import split_sentences

SECTIONS = "sections"  # whole paragraphs as they were published, also those of one or two sentences
SOUND, SPLIT = "sound", "split"
STRAYS, ORDERS, LONE = ("stray", "same"), ("shuffled", "moved"), "lone"

_NEIGHBOURS = 2  # paragraphs on each side


class Case(NamedTuple):
    """A paragraph to review, and the paragraphs round it. `sound` is what mending it should give.

    `stray` adds a sentence of another document of the set in a random place, and `same` moves one there from its own
    document. `lone` is a sentence of another document, and `split` the paragraph's own last, as a paragraph by itself.
    """

    document: str
    kind: str
    before: list[list[str]]
    sentences: list[str]
    after: list[list[str]]
    sound: list[str]


def spoiled(data: Path, name: str, split: str, sound: int, faulty: int) -> list[Case]:
    """A sample of a set's paragraphs as they are, and a part of that sample in every kind that it allows."""
    corpus = read_placed(data, name, split)
    if name == SECTIONS:
        corpus = [
            Placed(f"{item.document}#{item.number}", item.number, split_sentences(text))
            for item in corpus
            for text in item.sentences
        ]
    indices = [index for index, each in enumerate(corpus) if len(set(each.sentences)) == len(each.sentences)]
    chosen = set(sample(indices, min(faulty, sound)))
    return [case for index in sample(indices, sound) for case in _cases(corpus, index, index in chosen)]


def _cases(corpus: list[Placed], index: int, with_faults: bool) -> Iterator[Case]:
    document, _, own = corpus[index]
    sides = corpus[max(index - _NEIGHBOURS, 0) : index], corpus[index + 1 : index + 1 + _NEIGHBOURS]
    before, after = ([each.sentences for each in side if each.document == document] for side in sides)
    yield (sound := Case(document, SOUND, before, own, after, own))
    if not with_faults or len(own) < 2:
        return
    rng = np.random.default_rng(zlib.crc32(own[0].encode()))  # so that a larger sample has the same faults
    order = np.arange(len(own))
    while (np.diff(order) > 0).all():
        rng.shuffle(order)
    moved, (source, target) = list(own), rng.permutation(len(own))[:2]
    moved.insert(target, moved.pop(source))
    yield sound._replace(kind="shuffled", sentences=[own[index] for index in order])
    yield sound._replace(kind="moved", sentences=moved)
    yield Case(document, SPLIT, [*before, own[:-1]], own[-1:], after, own[-1:])
    for kind in STRAYS:
        sources = (each for each in corpus if (each.document == document) == (kind == "same"))
        if strays := [sentence for each in sources for sentence in each.sentences if sentence not in own]:
            place, stray = rng.integers(len(own) + 1), strays[rng.integers(len(strays))]
            left, right = (
                [rest for each in side if (rest := [s for s in each if s != stray])] for side in (before, after)
            )
            yield Case(document, kind, left, [*own[:place], stray, *own[place:]], right, own)
            if kind == "stray":
                yield Case(document, LONE, [*before, own], [stray], after, [])
