"""Loads the weights that `gpu_train.py` wrote into Keras, and stores the pointer as a calibrated compact file."""

import argparse
import sys
from pathlib import Path

import numpy as np

import tgcm_tf
from corpora import read, sample
from gpu_examples import PASSES
from tgcm_tf.cli.console import import_tensorflow_quietly, run

VALIDATION = 40  # paragraphs of each corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", type=Path, help="the compact file that training started from")
    parser.add_argument("weights", type=Path, help="the .npz file that it wrote")
    parser.add_argument("out", type=Path, help="the new compact file")
    parser.add_argument("--data", type=Path, required=True, help="holds CORPUS/valid.jsonl.gz")
    args = parser.parse_args()
    import_tensorflow_quietly()
    from tgcm_tf.models.export.weights import named_weights

    model = tgcm_tf.load(args.start)
    weights = named_weights(model)
    for name, values in np.load(args.weights).items():
        weights[name].assign(values.astype(np.float32))
    model.save_compact(args.out)
    valid = [p for corpus in PASSES for p in sample(read(args.data, corpus, "valid"), VALIDATION)]
    model.temperature.assign(tgcm_tf.load(args.out, engine="onnx").assess(valid, beam=1).best_temperature())
    model.save_compact(args.out)
    print(f"{args.out}: temperature {float(model.temperature):.3f}")


if __name__ == "__main__":
    sys.exit(run(main))
