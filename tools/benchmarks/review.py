"""Times `tgcm review` beside `tgcm order`, from a cold start, on Markdown documents of 10,000 words of prose."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from command import measure

import tgcm_tf
from tgcm_tf.cli.console import run
from tgcm_tf.core.files import write_text

WORDS = 10_000
SHUFFLED = 0.0, 0.2, 1.0  # shares of the paragraphs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", metavar="FILE", nargs="+", help="paragraphs in their authors' order, to draw from")
    rng = np.random.default_rng(0)
    sets = [tgcm_tf.read_paragraphs(file) for file in parser.parse_args().files]
    drawn: list[list[str]] = []
    while sum(len(sentence.split()) for paragraph in drawn for sentence in paragraph) < WORDS:
        paragraphs = sets[len(drawn) % len(sets)]
        drawn.append(paragraphs.pop(rng.integers(len(paragraphs))))
    print("| Paragraphs shuffled | `order`, seconds | `review`, seconds | Times as long |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for share in SHUFFLED:
            texts = (" ".join(rng.permutation(each) if rng.random() < share else each) for each in drawn)
            write_text(file := Path(folder, "draft.md"), "\n\n".join(texts))
            order, review = (measure("-m", "tgcm_tf", job, file, "--json")[0] for job in ("order", "review"))
            print(f"| {share:.0%} | {order:.1f} | {review:.1f} | {review / order:.1f} |", flush=True)


if __name__ == "__main__":
    sys.exit(run(main))
