"""Times the engines from strings to orders, side by side with PyTorch's bare encoder. Prints Markdown tables.

PyTorch comes with the extra `benchmark`. Run it on an idle machine.
"""

import argparse
import multiprocessing
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from itertools import chain, combinations, cycle, islice
from typing import Any

import numpy as np

import tgcm_tf
import timings
import torch_timings
from tgcm_tf.cli.console import run
from tgcm_tf.cli.options import add_model, whole_number
from tgcm_tf.errors import MissingExtraError

TITLES = {
    "onnx": "The ONNX engine",
    "keras": "The Keras engine",
    "saved-model": "The SavedModel",
    "torch": "PyTorch, the same encoder alone",
    "pairs": "PyTorch, BERT-base on every pair",
}
OURS = ("onnx", "keras", "saved-model")
CALLERS = {"One caller": 1, "A caller for each core": timings.CORES}
BERT_BASE = {"depth": 12, "heads": 12, "width": 768, "hidden": 3072, "shared": False}
PAIRWISE_SAMPLE = 30  # every thirtieth pair is timed
LENGTHS = (5, 10, 40, 100)


def apart(measure: Callable[..., Any], *arguments: Any) -> Any:
    """Runs it in a new process, so that no library's threads or memory count against another."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, *arguments).result()


def print_speed(args: argparse.Namespace, models: dict[str, str], paragraphs: list[list[str]]) -> None:
    export = models["saved-model"] if "saved-model" in args.rows else None
    tokens, sizes, joint = apart(timings.prepare, args.model, export, paragraphs)
    read = timings.sequences(tokens, joint)
    every_pair = [timings.sequence([first, second[1:]]) for p in tokens for first, second in combinations(p, 2)]
    pairs = every_pair[::PAIRWISE_SAMPLE]

    def seconds(row: str, callers: int) -> float:
        if row in OURS:
            return apart(timings.throughput, row, models[row], paragraphs, callers)
        if row == "torch":
            return apart(torch_timings.inference, sizes, read, callers)
        return apart(torch_timings.inference, sizes | BERT_BASE, pairs, callers) * len(every_pair) / len(pairs)

    # In turns, so that a slow spell of the machine falls on all.
    rounds = [
        [[seconds(row, callers) for callers in CALLERS.values()] for row in args.rows] for _ in range(args.rounds)
    ]
    rates = len(paragraphs) / np.array(rounds)  # [rounds, rows, ways of calling]
    medians, ratios = np.median(rates, axis=0), rates[:, :1] / rates
    print(f"| Paragraphs a second | {' | '.join(f'{way} | The first row over it' for way in CALLERS)} |")
    print("|---" * (1 + 2 * len(CALLERS)) + "|")
    for index, row in enumerate(args.rows):
        cells = [TITLES[row]]
        for rate, first, by_round in zip(medians[index], medians[0], ratios[:, index].T, strict=True):
            spread = f" ({by_round.min():.2f} to {by_round.max():.2f})" if args.rounds > 1 else ""
            cells += [f"{rate:.3g}", f"{first / rate:.2f}{spread}" if index else ""]
        print(f"| {' | '.join(cells)} |", flush=True)


def print_latency(args: argparse.Namespace, models: dict[str, str], paragraphs: list[list[str]]) -> None:
    rows = [row for row in args.rows if row in OURS]
    print(f"\n| Sentences | {' | '.join(f'{TITLES[row]}: ms | MB' for row in rows)} |")
    print("|---" * (1 + 2 * len(rows)) + "|")
    for length in args.lengths:
        sentences = list(islice(cycle(chain(*paragraphs)), length))
        measured = (apart(timings.latency, row, models[row], sentences) for row in rows)
        cells = (f"{1000 * time:,.0f} | {memory / 1e6:,.0f}" for time, memory in measured)
        print(f"| {length} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("file", metavar="FILE", help="paragraphs in any input format")
    add_model(parser)
    add("--rows", nargs="+", choices=TITLES, default=["onnx", "keras", "torch"], help="default: %(default)s")
    add("--rounds", type=whole_number(1), default=3, help="the median is reported (default: 3)")
    add("--lengths", type=whole_number(1), nargs="*", default=LENGTHS, help="for latency (default: %(default)s)")
    args = parser.parse_args()
    if set(args.rows) - set(OURS) and not (find_spec("torch") and find_spec("transformers")):
        raise MissingExtraError.of("benchmark", "The benchmark needs PyTorch")
    paragraphs = tgcm_tf.read_paragraphs(args.file)
    with tempfile.TemporaryDirectory() as folder:
        models = {"onnx": args.model, "keras": args.model, "saved-model": f"{folder}/1"}
        print_speed(args, models, paragraphs)
        if args.lengths:
            print_latency(args, models, paragraphs)


if __name__ == "__main__":
    sys.exit(run(main))
