"""Scores the bundled model, or another, on every corpus, and prints the tables of its card."""

import argparse
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tgcm_tf
from corpora import BENCHMARKS, PROSE, Paragraphs, read
from tgcm_tf.cli.console import run
from tgcm_tf.cli.options import add_beam, add_model_and_engine, load_model, whole_number
from tgcm_tf.ordering import Orderer

LENGTHS = {"2": (2, 2), "3": (3, 3), "4": (4, 4), "5": (5, 5), "6-7": (6, 7), "8-10": (8, 10), "11-40": (11, 40)}
FEWEST = 30  # paragraphs behind a cell of the table by length
JUDGED = 4  # `score` and `insert` get every fourth paragraph


class Ordered(NamedTuple):
    """What `order` made of one paragraph, by default and aimed at tau."""

    length: int
    tau: float
    perfect: float
    accuracy: float
    probability: float
    aimed_tau: float
    aimed_perfect: float


class Judged(NamedTuple):
    """Whether `score` and `insert` were right about one paragraph, and the chance of the latter."""

    preferred: bool
    inserted: bool
    chance: float


def order(model: Orderer, paragraphs: Paragraphs, beam: int) -> list[Ordered]:
    evaluation = model.assess(paragraphs, beam=beam)
    tallies, aimed = evaluation.tallies(), model.assess(paragraphs, beam=beam, aim="tau").tallies()
    columns = (tallies[name].values for name in ("tau", "pmr", "accuracy"))
    further = evaluation.probabilities, aimed["tau"].values, aimed["pmr"].values
    return list(map(Ordered, map(len, paragraphs), *columns, *further))


def judge(model: Orderer, sentences: list[str], random: np.random.Generator) -> Judged:
    """Compares the author's order with a shuffle that reads differently, and puts one sentence back."""
    shuffle = authors = list(range(len(sentences)))
    while [sentences[index] for index in shuffle] == sentences:
        shuffle = random.permutation(authors).tolist()
    right, wrong = model.score_orders(sentences, [authors, shuffle])
    taken = int(random.integers(len(sentences)))
    restored = model.insert(sentences[taken], into=sentences[:taken] + sentences[taken + 1 :]).sentences
    return Judged(right.log_prob > wrong.log_prob, restored == sentences, 1 / len(sentences))


def print_table(headings: Iterable[str], rows: dict[str, list[str]]) -> None:
    titles = ["Corpus", *headings]
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    print(*(f"| {' | '.join([name, *cells])} |" for name, cells in rows.items()), sep="\n", end="\n\n")


def with_interval(values: np.ndarray, sign: str = "") -> str:
    low, high = tgcm_tf.metrics.interval(tgcm_tf.metrics.Tally(values, np.ones(len(values))))
    return f"{values.mean():{sign}.3f} [{low:{sign}.3f}, {high:{sign}.3f}]"


def ordering_cells(rows: list[Ordered]) -> list[str]:
    _, tau, perfect, accuracy, probability, *_ = np.transpose(rows)
    shares = (f"{100 * column.mean():.1f}" for column in (perfect, accuracy))
    error = tgcm_tf.metrics.calibration_error(probability, perfect)
    return [f"{len(rows):,}", with_interval(tau), *shares, f"{error:.3f}"]


def aimed_cells(rows: list[Ordered]) -> list[str]:
    _, tau, *_, aimed_tau, aimed_perfect = np.transpose(rows)
    return [f"{aimed_tau.mean():.3f}", with_interval(aimed_tau - tau, "+"), f"{100 * aimed_perfect.mean():.1f}"]


def length_cells(rows: list[Ordered]) -> list[str]:
    groups = ([row.tau for row in rows if least <= row.length <= most] for least, most in LENGTHS.values())
    return [f"{np.mean(taus):.2f}" if len(taus) >= FEWEST else "" for taus in groups]


def judging_cells(rows: list[Judged]) -> list[str]:
    return [f"{len(rows):,}", *(f"{100 * share:.1f}" for share in np.mean(rows, axis=0))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds CORPUS/{valid,test}.jsonl.gz")
    parser.add_argument("--split", choices=("valid", "test"), default="test", help="default: %(default)s")
    parser.add_argument("--every", metavar="K", type=whole_number(1), default=1, help="take every K-th paragraph")
    add_model_and_engine(parser)
    add_beam(parser)
    args = parser.parse_args()
    corpora = {f"`{name}`": read(args.data, name, args.split)[:: args.every] for name in BENCHMARKS + PROSE}
    model, random = load_model(args), np.random.default_rng(0)

    ordered = {name: order(model, paragraphs, args.beam) for name, paragraphs in corpora.items()}
    ordered["Pooled"] = list(chain(*ordered.values()))
    headings = "Paragraphs", "Tau", "PMR", "Accuracy", "Calibration error"
    print_table(headings, {name: ordering_cells(rows) for name, rows in ordered.items()})
    print_table(LENGTHS, {name: length_cells(rows) for name, rows in ordered.items()})
    print_table(("Tau", "Gain", "PMR"), {name: aimed_cells(rows) for name, rows in ordered.items()})
    sys.stdout.flush()

    judged = {
        name: [judge(model, sentences, random) for sentences in paragraphs[::JUDGED] if len(set(sentences)) > 1]
        for name, paragraphs in corpora.items()
    }
    judged["Pooled"] = list(chain(*judged.values()))
    headings_of_judging = "Paragraphs", "`score` prefers the author's order", "`insert` is right", "By chance"
    print_table(headings_of_judging, {name: judging_cells(rows) for name, rows in judged.items()})


if __name__ == "__main__":
    sys.exit(run(main))
