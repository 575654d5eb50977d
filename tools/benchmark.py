"""Times a model's export from strings to orders, beside the machine's limit and PyTorch. Prints Markdown tables.

PyTorch comes with the extra `benchmark`. Run it on an idle machine.
"""

import argparse
import multiprocessing
import statistics
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from itertools import chain, combinations, cycle, islice
from typing import Any

import tgcm_tf
import timings
from tgcm_tf.cli.console import run
from tgcm_tf.cli.options import add_model, whole_number
from tgcm_tf.corpus.paragraphs import as_text
from tgcm_tf.errors import MissingExtraError

BERT_BASE = {"depth": 12, "heads": 12, "width": 768, "hidden": 3072}
PAIRWISE_SAMPLE = 10  # every tenth paragraph
LENGTHS = (5, 10, 40, 100)


def apart(measure: Callable[..., Any], *arguments: Any) -> Any:
    """Runs it in a new process, so that no library's threads or memory count against another."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(measure, *arguments).result()


def sequence(sentences: list[list[int]]) -> tuple[list[int], list[int]]:
    """The ids end to end, with positions that restart in each sentence."""
    return list(chain(*sentences)), [position for ids in sentences for position in range(len(ids))]


def operations(sizes: dict[str, int], lengths: list[int]) -> float:
    """Of the BERT's matrix products on sequences of these lengths, attention included."""
    dense = 2 * sizes["width"] * (4 * sizes["width"] + 2 * sizes["hidden"])
    return sizes["depth"] * sum(length * (dense + 4 * length * sizes["width"]) for length in lengths)


def print_speed(args: argparse.Namespace, export: str, texts: list[str]) -> None:
    tokens, sizes, joint, searching = apart(timings.prepare, args.model, export, texts)
    read = [sequence(p) for p in tokens] if joint else [sequence([ids]) for p in tokens for ids in p]
    sample = tokens[::PAIRWISE_SAMPLE]
    pairs = [sequence([first, second[1:]]) for p in sample for first, second in combinations(p, 2)]
    # In turns, so that a slow spell of the machine falls on both.
    rounds = [
        (
            apart(timings.throughput, export, texts),
            apart(timings.torch_encoder, sizes, read),
            apart(timings.matrix_rate),
        )
        for _ in range(args.rounds)
    ]
    ours, torch, rate = map(statistics.median, zip(*rounds, strict=True))
    spent = {
        "The export, from strings to orders": ours,
        "PyTorch, the same encoder alone": torch,
        f"The limit at {rate / 1e9:.0f} GFLOP/s": operations(sizes, [len(ids) for ids, _ in read]) / rate,
        "PyTorch, BERT-base on every pair": apart(timings.torch_encoder, sizes | BERT_BASE, pairs)
        * len(texts)
        / len(sample),
    }
    print("| | Paragraphs a second | The export's speed over it |\n|---|---|---|")
    for title, time in spent.items():
        print(f"| {title} | {len(texts) / time:.3g} | {time / ours:.2f} |")
    print(f"\nSearch takes {searching / ours:.1%} of the export's time.\n")


def print_latency(export: str, paragraphs: list[list[str]]) -> None:
    print("| Sentences | Latency, ms | Peak memory, MB |\n|---|---|---|")
    for length in LENGTHS:
        time, memory = apart(timings.latency, export, as_text(list(islice(cycle(chain(*paragraphs)), length))))
        print(f"| {length} | {1000 * time:,.0f} | {memory / 1e6:,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", metavar="FILE", help="paragraphs in any input format")
    add_model(parser)
    parser.add_argument("--rounds", type=whole_number(1), default=3, help="the median is reported (default: 3)")
    args = parser.parse_args()
    if not (find_spec("torch") and find_spec("transformers")):
        raise MissingExtraError.of("benchmark", "The benchmark needs PyTorch")
    paragraphs = tgcm_tf.read_paragraphs(args.file)
    with tempfile.TemporaryDirectory() as folder:
        print_speed(args, f"{folder}/1", list(map(as_text, paragraphs)))
        print_latency(f"{folder}/1", paragraphs)


if __name__ == "__main__":
    sys.exit(run(main))
