"""Trains TGCM and TGCM-S on a corpus, scores them on its test file, and prints the tables of docs/results.md.

Run it again to go on after a stop: finished runs and their predictions are kept.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

import tgcm_tf
from tgcm_tf.cli.console import import_tensorflow_quietly, run
from tgcm_tf.corpus.predictions import read_predictions
from tgcm_tf.errors import TgcmError

NETWORKS = {"TGCM-S": "tgcm-s", "TGCM": "tgcm"}
COLUMNS = ("tau", "pmr", "accuracy", "accuracy_micro", "head", "tail")


def tgcm(*arguments: object) -> None:
    """Runs a command in a process of its own, so that one run's memory and time do not reach the next."""
    if subprocess.run([sys.executable, "-m", "tgcm_tf", *map(str, arguments)], stdout=sys.stderr).returncode:
        raise TgcmError(f"tgcm {arguments[0]} failed.")


def train_and_predict(args: argparse.Namespace, network: str, seed: int) -> Path:
    """Returns the run's folder, with its greedy test predictions in it."""
    data, folder = args.data / args.corpus, args.out / f"{args.corpus}-{network}-{seed}"
    predictions = folder / "test-predictions.jsonl"
    if not predictions.exists():
        files = ["--train", data / "train.jsonl.gz", "--valid", data / "valid.jsonl.gz"]
        files += ["--vectors", args.vectors] if args.vectors else []
        tgcm("train", network, *files, "--recipe", args.corpus, "--seed", seed, "--out", folder, "--resume")
        tgcm("evaluate", data / "test.jsonl.gz", "--model", folder, "--beam", 1, "--predictions", predictions)
    return folder


def mean_of_seeds(paragraphs: list[list[str]], runs: list[Any]) -> dict[str, Any]:
    """Each paragraph's scores, averaged over several runs' orders."""
    each = [tgcm_tf.metrics.tally(paragraphs, orders) for orders in runs]
    return {
        name: each[0][name]._replace(values=np.mean([tallies[name].values for tallies in each], axis=0))
        for name in COLUMNS
    }


def row(title: str, summary: dict[str, Any], sign: str = "") -> str:
    """A Markdown row, with tau as a fraction and the rest in percent."""
    cells = []
    for name in COLUMNS:
        scale, digits = (1, 3) if name == "tau" else (100, 1)
        value, low, high = (f"{scale * x:{sign}.{digits}f}" for x in (summary[name], *summary["intervals"][name]))
        cells.append(f"{value} [{low}, {high}]")
    return f"| {title} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="the name of both a recipe and a folder under --data")
    parser.add_argument("--data", type=Path, required=True, help="holds CORPUS/{train,valid,test}.jsonl.gz")
    parser.add_argument("--out", type=Path, default=Path("runs"), help="where the runs go (default: runs)")
    parser.add_argument("--vectors", help="word vectors, such as those of tools/train_vectors.py")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    args = parser.parse_args()
    test = [p for p in tgcm_tf.read_paragraphs(args.data / args.corpus / "test.jsonl.gz") if len(p) > 1]
    folders = {(title, s): train_and_predict(args, name, s) for s in args.seeds for title, name in NETWORKS.items()}
    orders = {key: read_predictions(folder / "test-predictions.jsonl", test) for key, folder in folders.items()}
    for seed in args.seeds:
        random = np.random.default_rng(seed)
        orders["Random", seed] = [random.permutation(len(sentences)).tolist() for sentences in test]

    import_tensorflow_quietly()
    summarize = tgcm_tf.metrics.summarize
    scores = {title: mean_of_seeds(test, [orders[title, s] for s in args.seeds]) for title in ("Random", *NETWORKS)}
    print("| Model | Tau | PMR | Accuracy | Micro accuracy | Head | Tail |\n|---|---|---|---|---|---|---|")
    for title, tallies in scores.items():
        print(row(title, summarize(tallies)))
    print(row("TGCM minus TGCM-S", summarize(scores["TGCM"], minus=scores["TGCM-S"]), "+"))
    print("\n| Model | Seed | Validation tau | Test tau | Best epoch | Minutes |\n|---|---|---|---|---|---|")
    for (title, seed), folder in sorted(folders.items()):
        history = json.loads((folder / "history.json").read_text(encoding="utf-8"))
        best = max(history["epochs"], key=lambda logs: logs["val_tau"])
        tau = tgcm_tf.metrics.estimate(tgcm_tf.metrics.tally(test, orders[title, seed])["tau"])
        cells = title, seed, f"{best['val_tau']:.3f}", f"{tau:.3f}", best["epoch"], f"{history['seconds'] / 60:.1f}"
        print(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    sys.exit(run(main))
