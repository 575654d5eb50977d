"""Times `tgcm order` from a cold start, and on a small and a large file. Prints a Markdown table."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import tgcm_tf
from tgcm_tf.cli.console import run
from tgcm_tf.cli.options import add_model
from tgcm_tf.core.files import write_text

SIZES = {1: 5, 2_000: 1, 20_000: 1}  # paragraphs, and the runs whose median is taken
FINDINGS = 1  # the exit code of a review that has some


def measure(*arguments: str | Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of a new Python process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, FINDINGS * ("review" in arguments)):
        raise tgcm_tf.TgcmError(f"python {' '.join(map(str, arguments))} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def print_row(title: str, runs: int, *arguments: str | Path) -> None:
    seconds, memory = map(statistics.median, zip(*(measure(*arguments) for _ in range(runs)), strict=True))
    print(f"| {title} | {seconds:.2f} | {memory:,.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", metavar="FILE", help="paragraphs in any input format, repeated if they are too few")
    add_model(parser)
    args = parser.parse_args()
    lines = [json.dumps(sentences) + "\n" for sentences in tgcm_tf.read_paragraphs(args.file)]
    print("| Command | Seconds | Peak memory, MB |\n|---|---|---|")
    print_row('`python -c "import tensorflow"`', SIZES[1], "-c", "import tensorflow")
    with tempfile.TemporaryDirectory() as folder:
        for size, runs in SIZES.items():
            write_text(file := Path(folder, "input.jsonl"), "".join(islice(cycle(lines), size)))
            title = f"`tgcm order`, {size:,} paragraph{'s' * (size > 1)}"
            print_row(title, runs, "-m", "tgcm_tf", "order", file, "--model", args.model)


if __name__ == "__main__":
    sys.exit(run(main))
