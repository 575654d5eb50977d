"""Trains one row of a paper's table on a benchmark's own folder, and scores it greedily on the test split.

Run it again to go on after a stop. Further arguments, such as --vectors or --backbone, go to `tgcm train`.
"""

import argparse
import sys

from tgcm_tf.cli import main as tgcm
from tgcm_tf.cli.train import ARCHITECTURES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("architecture", metavar="ARCH", choices=ARCHITECTURES, help="%(choices)s")
    parser.add_argument("benchmark", choices=("nips", "aan", "nsf", "arxiv", "sind", "roc"), help="picks the recipe")
    parser.add_argument("folder", help="the benchmark as its authors packed it")
    parser.add_argument("--out", metavar="RUN", required=True, help="the run folder")
    args, further = parser.parse_known_args()
    recipe = [] if args.architecture == "joint" else ["--recipe", args.benchmark]
    training = ["train", args.architecture, *recipe, "--train", args.folder, "--out", args.out, "--resume", *further]
    skipping = [flag for flag in further if flag == "--skip-invalid"]
    return tgcm(training) or tgcm(
        ["evaluate", args.folder, "--split", "test", "--model", args.out, "--beam", "1", *skipping]
    )


if __name__ == "__main__":
    sys.exit(main())
