"""The corpora that the presets are trained and scored on."""

import gzip
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import tgcm_tf

Paragraphs = list[list[str]]

BENCHMARKS = "roc sind news wiki recipes acl nips arxiv nsf".split()
PROSE = "textbooks health guides cookbooks steps children fiction simplewiki wikinews".split()
MODERN = "techdocs essays sections".split()
JUDGED = [*PROSE, *MODERN, "roc", "news", "wiki", "nips"]  # on which the judges are weighed and scored
IN_OTHER_LANGUAGES = "x_textbooks x_wiki x_novels x_guides x_children".split()
KEPT_OUT = "pl", "tr"  # languages that no model is trained or tuned on


def read(data: Path, corpus: str, split: str) -> Paragraphs:
    """The paragraphs of two sentences or more. Those of one language stay together."""
    if corpus in IN_OTHER_LANGUAGES:
        by_language = read_by_language(data, [corpus], split)
        return [p for language, each in by_language.items() if language not in KEPT_OUT for p in each]
    return [p for p in tgcm_tf.read_paragraphs(data / corpus / f"{split}.jsonl.gz") if len(p) > 1]


def read_by_language(data: Path, corpora: list[str], split: str) -> dict[str, Paragraphs]:
    by_language: dict[str, Paragraphs] = {}
    for row in (row for corpus in corpora for row in _rows(data, corpus, split)):
        by_language.setdefault(row["lang"], []).append(row["sentences"])
    return by_language


def _rows(data: Path, corpus: str, split: str) -> list[dict[str, Any]]:
    with gzip.open(data / corpus / f"{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def sample(paragraphs: list[Any], most: int) -> list[Any]:
    """A fixed sample, in the file's order. A smaller one is part of a larger one."""
    return [paragraphs[index] for index in sorted(np.random.default_rng(0).permutation(len(paragraphs))[:most])]


def validation_sample(data: Path, each: int = 55) -> Paragraphs:
    """On which the judges are weighed. It has no long paragraph, which would cost as much as many."""
    return [p for corpus in JUDGED for p in sample([p for p in read(data, corpus, "valid") if len(p) <= 8], each)]


class Placed(NamedTuple):
    """A paragraph of prose, with its document and its number there."""

    document: str
    number: int
    sentences: list[str]


def read_placed(data: Path, corpus: str, split: str, language: str | None = None) -> list[Placed]:
    rows = (row for row in _rows(data, corpus, split) if language in (None, row.get("lang")))
    return [Placed(row["doc"], int(row["id"].rpartition("#")[2]), row["sentences"]) for row in rows]


def read_runs(data: Path, corpus: str, split: str, shortest: int = 3, longest: int = 5) -> list[list[list[str]]]:
    """Runs of paragraphs that follow each other in a document. No two runs overlap."""
    runs: list[list[Placed]] = []
    for paragraph in read_placed(data, corpus, split):
        if runs and len(runs[-1]) < longest and runs[-1][-1][:2] == (paragraph.document, paragraph.number - 1):
            runs[-1].append(paragraph)
        else:
            runs.append([paragraph])
    return [[paragraph.sentences for paragraph in run] for run in runs if len(run) >= shortest]
