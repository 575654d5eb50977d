"""Trains word vectors once, for many runs of `tgcm train --vectors`."""

import argparse
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from tgcm_tf.cli.console import import_tensorflow_quietly, run
from tgcm_tf.corpus import read_paragraphs, read_running_text


def read(path: str) -> Iterable[str]:
    return map(" ".join, read_paragraphs(path, split="train")) if Path(path).is_dir() else read_running_text(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="FILE", help="JSON Lines, plain text, or a benchmark's folder")
    parser.add_argument("--out", required=True, help="the file to write, in word2vec's binary format")
    parser.add_argument("--width", type=int, default=200, help="the size of a vector (default: 200)")
    parser.add_argument("--epochs", type=int, help="passes over the text (default: 4, more for little text)")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    import_tensorflow_quietly()
    from tgcm_tf.text.vectors import train_vectors, write_vectors

    vectors = train_vectors(chain.from_iterable(map(read, args.files)), args.width, args.epochs, args.seed)
    write_vectors(args.out, vectors)
    print(f"Wrote {len(vectors):,} vectors to {args.out}", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(run(main))
