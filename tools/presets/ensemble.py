"""Makes the preset `careful` from a stage of `careful.py` and from `bundled`. It ends as OUT/careful.tgcm.

That file borrows `bundled`'s weights, so it opens only beside the file of `bundled`.
"""

import argparse
import sys
from pathlib import Path

import tgcm_tf
from corpora import read, sample, validation_sample
from tgcm_tf.cli.console import import_tensorflow_quietly, run
from tgcm_tf.cli.options import whole_number
from tgcm_tf.presets import BUNDLED_FILE, CAREFUL_FILE
from tgcm_tf.storage.compact import borrow

LONG = "nsf", "arxiv", "novels", "recipes"  # whose long paragraphs show how much the partner should count in those


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stage", type=Path, help="such as runs/careful/stage-3.tgcm")
    parser.add_argument("--data", type=Path, required=True, help="holds CORPUS/valid.jsonl.gz")
    parser.add_argument("--out", type=Path, default=Path("runs/careful"), help="default: %(default)s")
    parser.add_argument("--each", type=whole_number(1), default=55, help="validation paragraphs of each corpus")
    args = parser.parse_args()
    import_tensorflow_quietly()
    model = tgcm_tf.EnsemblePointer.from_pointers(tgcm_tf.load(args.stage), tgcm_tf.load(BUNDLED_FILE))
    long = ([p for p in read(args.data, corpus, "valid") if len(p) > 8] for corpus in LONG)
    model.calibrate(
        validation_sample(args.data, args.each) + [p for each in long for p in sample(each, args.each // 4)]
    )
    model.save_compact(whole := args.out / "whole.tgcm")
    borrow(whole, BUNDLED_FILE, args.out / CAREFUL_FILE.name)
    print(args.out / CAREFUL_FILE.name)


if __name__ == "__main__":
    sys.exit(run(main))
