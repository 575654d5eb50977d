"""Times a model's export from strings to orders, beside the machine's limit and PyTorch. Prints Markdown tables.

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
from tgcm_tf.cli.console import run
from tgcm_tf.cli.options import add_model, whole_number
from tgcm_tf.corpus.paragraphs import as_text
from tgcm_tf.errors import MissingExtraError

BERT_BASE = {"depth": 12, "heads": 12, "width": 768, "hidden": 3072}
PAIRWISE_SAMPLE = 30  # every thirtieth pair is timed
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
    every_pair = [sequence([first, second[1:]]) for p in tokens for first, second in combinations(p, 2)]
    pairs = every_pair[::PAIRWISE_SAMPLE]
    scale = len(every_pair) / len(pairs)
    ways = {"One caller": 1, "A caller for each core": timings.CORES}

    def one_round() -> list[float]:
        """In turns, so that a slow spell of the machine falls on all."""
        ours = [apart(timings.throughput, export, texts, callers) for callers in ways.values()]
        rate = apart(timings.matrix_rate)
        return [rate, *ours, *(apart(timings.torch_encoder, sizes, read, callers) for callers in ways.values())]

    rate, *times = np.median([one_round() for _ in range(args.rounds)], axis=0)
    ours, torch = np.reshape(times, (2, len(ways)))
    limit = operations(sizes, [len(ids) for ids, _ in read]) / rate
    pairwise = [apart(timings.torch_encoder, sizes | BERT_BASE, pairs, callers) for callers in ways.values()]
    others = {
        "PyTorch, the same encoder alone": torch,
        f"The limit at {rate / 1e9:.0f} GFLOP/s": np.full(len(ways), limit),
        "PyTorch, BERT-base on every pair": np.multiply(pairwise, scale),
    }
    print(f"| Paragraphs a second | {' | '.join(f'{way} | The export over it' for way in ways)} |")
    print("|---" * (1 + 2 * len(ways)) + "|")
    for title, spent in {"The export, from strings to orders": ours, **others}.items():
        cells = (f"{len(texts) / time:.3g} | {time / own:.2f}" for time, own in zip(spent, ours, strict=True))
        print(f"| {title} | {' | '.join(cells)} |")
    print(f"\nSearch takes {searching / ours[0]:.1%} of one caller's time.\n")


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
