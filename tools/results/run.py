"""Trains the networks of a study, scores them, and prints the tables of docs/results.md.

Run it again to go on after a stop: finished runs and their predictions are kept.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

import tgcm_tf
from studies import STUDIES, VECTORS, Study
from tgcm_tf.cli.console import import_tensorflow_quietly, run
from tgcm_tf.core.checks import check_known
from tgcm_tf.core.files import write_text
from tgcm_tf.corpus.predictions import read_predictions
from tgcm_tf.errors import TgcmError
from tgcm_tf.metrics import estimate, summarize, tally

COLUMNS = ("tau", "pmr", "accuracy", "accuracy_micro", "head", "tail")
HERE = Path(__file__).parent

Run = tuple[str, int]  # a row's title and a seed


def python(*arguments: object) -> None:
    """Runs a program in a process of its own, so that one run's memory and time do not reach the next."""
    command = [sys.executable, *map(str, arguments)]
    if subprocess.run(command, stdout=sys.stderr).returncode:
        raise TgcmError(f"This failed: {shlex.join(command)}")


def training_file(corpus: Path, part: slice | None, out: Path) -> Path:
    """The corpus's own folder, or a file under `out` with that part of its training split."""
    if part is None:
        return corpus
    file = out / f"train-{part.start or 0}-{part.stop or 'end'}-{part.step or 1}.jsonl"
    write_text(file, "".join(json.dumps(p) + "\n" for p in tgcm_tf.read_paragraphs(corpus, split="train")[part]))
    return file


def vectors_file(args: argparse.Namespace, name: str) -> Path:
    """Trains a set of word vectors, unless an earlier study has."""
    if not (file := args.out / f"{name}.bin").exists():
        python(HERE / "train_vectors.py", *(args.data / corpus for corpus in VECTORS[name]), "--out", file)
    return file


def train_and_predict(args: argparse.Namespace, study: Study, title: str, seed: int) -> Path:
    """Returns the file of the run's greedy predictions, which is in the run's folder."""
    data, out = args.data / study.corpus, args.out / (study.folder or args.study)
    folder = out / re.sub(r"\W+", "-", f"{title.lower()} {seed}")
    if not (file := folder / f"{study.split}-predictions.jsonl").exists():
        flags = [*study.rows[title].split(), *study.flags.split(), "--seed", seed]
        flags += ["--set", f"precision={args.precision}"]
        if study.vectors:
            flags += ["--vectors", args.vectors or vectors_file(args, study.own_vectors.get(title, study.vectors))]
        train = training_file(data, study.parts.get(title, study.part), out)
        tgcm = [HERE / "altered.py", study.altered[title], args.data] if title in study.altered else ["-m", "tgcm_tf"]
        python(*tgcm, "train", *flags, "--train", train, "--valid", data, "--out", folder, "--resume")
        python(*tgcm, "evaluate", data, "--split", study.split, "--model", folder, "--beam", 1, "--predictions", file)
    return file


def mean_of_seeds(each: list[dict[str, Any]]) -> dict[str, Any]:
    """Each paragraph's scores, averaged over several runs' tallies."""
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


def print_gate(folder: Path, paragraphs: list[list[str]]) -> None:
    """The paper's Table IV: the gate of each sentence at its true position."""
    model = tgcm_tf.load(folder)
    gates: dict[int, list[float]] = {}
    for sentences in paragraphs:
        for position, step in enumerate(model.explain(sentences, order=range(len(sentences))).steps, 1):
            gates.setdefault(position, []).append(step.gates[step.pick])
    print("\n| Position | Mean gate | Standard deviation |\n|---|---|---|")
    for position, values in gates.items():
        print(f"| {position} | {np.mean(values):.2f} | {np.std(values):.2f} |")


def print_runs(split: str, files: dict[Run, Path], tallies: dict[Run, dict[str, Any]]) -> None:
    """A row for each run, at its best epoch."""
    print(f"\n| Model | Seed | Validation loss | Validation tau | Tau on {split} | Best epoch | Minutes |")
    print("|---" * 7 + "|")
    for (title, seed), file in sorted(files.items()):
        history = json.loads(file.with_name("history.json").read_text(encoding="utf-8"))
        best = max(history["epochs"], key=lambda logs: logs["val_tau"])
        figures = best["val_loss"], best["val_tau"], estimate(tallies[title, seed]["tau"])
        cells = title, seed, *(f"{x:.3f}" for x in figures), best["epoch"], f"{history['seconds'] / 60:.1f}"
        print(f"| {' | '.join(map(str, cells))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES, help="see tools/results/studies.py")
    parser.add_argument("--data", type=Path, required=True, help="holds a folder of splits for each corpus")
    parser.add_argument("--out", type=Path, default=Path("runs"), help="where the runs go (default: runs)")
    parser.add_argument("--vectors", help="word vectors for TGCM, such as GloVe, in place of the study's own")
    parser.add_argument("--rows", nargs="+", metavar="TITLE", help="only these of the study's rows")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--precision", default="float32", help="for training, such as mixed_bfloat16")
    args = parser.parse_args()
    study = STUDIES[args.study]
    titles = args.rows or list(study.rows)
    check_known("row", titles, study.rows)
    scored = [p for p in tgcm_tf.read_paragraphs(args.data / study.corpus, split=study.split) if len(p) > 1]
    files = {(title, seed): train_and_predict(args, study, title, seed) for seed in args.seeds for title in titles}
    orders = {key: read_predictions(file, scored) for key, file in files.items()}
    for seed in args.seeds:
        random = np.random.default_rng(seed)
        orders["Random", seed] = [random.permutation(len(sentences)).tolist() for sentences in scored]

    tallies = {key: tally(scored, predicted) for key, predicted in orders.items()}
    scores = {title: mean_of_seeds([tallies[title, seed] for seed in args.seeds]) for title in ("Random", *titles)}
    print("| Model | Tau | PMR | Accuracy | Micro accuracy | Head | Tail |\n|---|---|---|---|---|---|---|")
    for title, mean in scores.items():
        print(row(title, summarize(mean)))
    for first, second in study.differences:
        if first in scores and second in scores:
            print(row(f"{first} minus {second}", summarize(scores[first], minus=scores[second]), "+"))
    print_runs(study.split, files, tallies)
    if study.gate in titles:
        import_tensorflow_quietly()
        print_gate(files[study.gate, args.seeds[0]].parent, scored)


if __name__ == "__main__":
    sys.exit(run(main))
