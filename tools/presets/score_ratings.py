"""Prints the Spearman correlation of a model's `flow` with people's ratings of coherence."""

import argparse
import json
import sys
from pathlib import Path

from scipy.stats import spearmanr

from tgcm_tf.cli.console import run
from tgcm_tf.cli.options import add_model_and_engine, load_model
from tgcm_tf.presets import CAREFUL


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help='JSON Lines, each with "sentences" and "rating"')
    add_model_and_engine(parser, CAREFUL)
    args = parser.parse_args()
    model = load_model(args)
    for file in args.files:
        rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
        flows = [score.flow for score in model.score_many(row["sentences"] for row in rows)]
        print(f"{file.name}: {spearmanr(flows, [row['rating'] for row in rows]).statistic:.2f} on {len(rows):,} texts")


if __name__ == "__main__":
    sys.exit(run(main))
