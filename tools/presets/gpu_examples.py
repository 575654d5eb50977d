"""The examples that `gpu_train.py` learns from: paragraphs, some of them recut or given a fault."""

import bz2
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from stages import passes

from clauses import cut_into_clauses
from tgcm_tf.corpus.strays import plant_fault

CORPUS_SUFFIX = ".json.bz2"
# How often a paragraph of each corpus is drawn, beside the others. Alike corpora are neighbours, for the strays.
PASSES = passes("""
    techdocs=1 guides=1.3 steps=1.3 essays=1 textbooks=1.2 health=1 cookbooks=1.2 recipes=1 crafts=1 children=1.3
    roc=1.2 sind=.7 fiction=1.2 novels=.8 nonfiction=.8 simplewiki=.8 wiki=.8 wikinews=1 news=.9
    nips=1.3 acl=.7 arxiv=.6 nsf=.5 sections=1
""")
MOST_ITEMS = 32
# The share of draws that become each other kind of example, where the paragraph allows it.
_RECUT = {"clauses": 0.05, "run": 0.12, "joined": 0.12, "merged": 0.04, "excerpt": 0.05}
_FAULTS = 0.3


class Example(NamedTuple):
    """Items in their right order, and those that do not belong among them."""

    ordered: list[str]
    strays: list[str]


class Corpora:
    """The corpora that `gpu_pack.py` wrote, of whose training text only a `share` is kept."""

    def __init__(self, folder: Path, share: float = 1.0) -> None:
        with ThreadPoolExecutor() as pool:
            texts = pool.map(bz2.decompress, ((folder / f"{name}{CORPUS_SUFFIX}").read_bytes() for name in PASSES))
        self.paragraphs: list[list[str]] = []
        self.valid: dict[str, list[list[str]]] = {}
        self._following, weights = [], []  # how many paragraphs follow each in its run, and its passes
        for name, content in zip(PASSES, map(json.loads, texts), strict=True):
            self.valid[name] = [p for p in content["valid"] if len(p) <= MOST_ITEMS]
            for run in content["train"][: round(share * len(content["train"]))]:
                self.paragraphs += [paragraph[:MOST_ITEMS] for paragraph in run]
                self._following += list(reversed(range(len(run))))
                weights += [PASSES[name]] * len(run)
        self._weights = np.array(weights)

    def examples(self, seed: int, worker: int, workers: int) -> Iterator[Example]:
        """One worker's part of an endless series of shuffled epochs."""
        shared, own = np.random.default_rng(seed), np.random.default_rng([seed, worker])
        while True:
            counts = (self._weights + shared.random(len(self._weights))).astype(int)
            for index in shared.permutation(np.repeat(np.arange(len(counts)), counts))[worker::workers]:
                recut = self._recut(index, own)
                if 1 < len(recut) <= MOST_ITEMS:
                    yield Example(recut, [])
                elif own.random() < _FAULTS and len(self.paragraphs[index]) <= MOST_ITEMS - 3:
                    yield Example(*plant_fault(self.paragraphs, index, own))
                else:
                    yield Example(self.paragraphs[index], [])

    def _recut(self, index: int, rng: np.random.Generator) -> list[str]:
        """Other items made from the paragraph and from those after it, or none."""
        sentences, following = self.paragraphs[index], self._following[index]
        match rng.choice([*_RECUT, "none"], p=[*_RECUT.values(), 1 - sum(_RECUT.values())]):
            case "clauses":
                return next(iter(cut_into_clauses([sentences], 1, rng)), [])
            case "run" if following > 1:  # whole paragraphs
                last = index + min(following, int(rng.integers(2, 5)))
                return [" ".join(each) for each in self.paragraphs[index : last + 1]]
            case "joined" if following:
                return sentences + self.paragraphs[index + 1]
            case "merged" if len(sentences) > 4:  # passages of a sentence or several
                cuts = sorted(rng.permutation(np.arange(1, len(sentences)))[: rng.integers(2, 4)])
                return [" ".join(sentences[start:end]) for start, end in pairwise([0, *cuts, len(sentences)])]
            case "excerpt" if len(sentences) > 4:
                size = rng.integers(2, len(sentences))
                return sentences[rng.integers(len(sentences) - size + 1) :][:size]
        return []
