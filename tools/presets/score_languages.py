"""Scores a model's orders in each language beside those of `bundled`, and prints the tables of the presets' card."""

import argparse
import sys
import warnings
from pathlib import Path

import numpy as np
from tables import print_table

import tgcm_tf
from corpora import IN_OTHER_LANGUAGES, KEPT_OUT, read_by_language
from tgcm_tf.cli.console import run
from tgcm_tf.cli.options import add_model_and_engine, load_model
from tgcm_tf.metrics import Tally, interval
from tgcm_tf.presets import MULTILINGUAL

ENOUGH = 100  # paragraphs, for a language to have a row of its own and to count in the mean

Row = tuple[float, float, float]  # a paragraph's tau and perfect match, and the tau of `bundled`


def cells(rows: list[Row]) -> list[str]:
    tau, perfect, bundled = np.array(rows).T
    low, high = interval(Tally(tau, np.ones(len(tau))))
    scores = f"{tau.mean():.3f} [{low:.3f}, {high:.3f}]", f"{100 * perfect.mean():.1f}", f"{bundled.mean():.3f}"
    return [f"{len(rows):,}", *scores]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds CORPUS/{valid,test}.jsonl.gz")
    parser.add_argument("--split", choices=("valid", "test"), default="test", help="default: %(default)s")
    add_model_and_engine(parser)
    parser.set_defaults(model=MULTILINGUAL)
    args = parser.parse_args()
    model, bundled = load_model(args), tgcm_tf.load(engine="onnx")
    warnings.simplefilter("ignore", tgcm_tf.TgcmWarning)  # that `bundled` knows only English

    by_corpus: dict[tuple[str, str], list[Row]] = {}
    by_language: dict[str, list[Row]] = {}
    for corpus in IN_OTHER_LANGUAGES:
        for language, paragraphs in read_by_language(args.data, [corpus], args.split).items():
            ours, theirs = (each.assess(paragraphs).tallies() for each in (model, bundled))
            rows = list(zip(ours["tau"].values, ours["pmr"].values, theirs["tau"].values, strict=True))
            by_corpus[language, corpus] = rows
            by_language.setdefault(language, []).extend(rows)

    ranked = dict(sorted(by_language.items(), key=lambda item: -len(item[1])))
    large = {language: rows for language, rows in ranked.items() if len(rows) >= ENOUGH}
    shown = {"de, `x_wiki` alone": by_corpus["de", "x_wiki"]} | large
    shown |= {f"{language}, kept out": shown.pop(language, ranked[language]) for language in KEPT_OUT}
    print_table(("Paragraphs", "Tau", "PMR", "Tau of `bundled`"), shown, cells, "Language")
    tau, _, theirs_tau = np.mean([np.mean(rows, axis=0) for rows in large.values()], axis=0)
    print(f"Mean tau of the {len(large)} languages with {ENOUGH} or more: {tau:.3f}, against {theirs_tau:.3f}.\n")
    others = (each for each in ranked.items() if each[0] not in (*large, *KEPT_OUT))
    print(", ".join(f"{language} {np.mean(rows, axis=0)[0]:.2f} ({len(rows)})" for language, rows in others))


if __name__ == "__main__":
    sys.exit(run(main))
