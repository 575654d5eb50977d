"""Follows the gate of the conditional pointer's Add through its first steps on ROCStories, under several settings.

It prints the mean gate of validation sentences at their true positions, which is what the paper's Table IV has.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import tgcm_tf
from tgcm_tf.cli.console import import_tensorflow_quietly, run
from tgcm_tf.core.paragraphs import as_text

BATCH, STORIES = 16, 100
_PAPER = {"frozen_epochs": 1}  # the paper's rate and dropout are the defaults
_LITTLE_DROPOUT = {"attention_dropout": 0.1, "word_dropout": 0.1, "pointer_dropout": 0.1, "backbone_dropout": 0.0}
TRIALS: dict[str, dict[str, Any]] = {
    "short": _PAPER | _LITTLE_DROPOUT | {"learning_rate": 5e-4},
    "paper": _PAPER,
    "rate": _PAPER | {"learning_rate": 5e-4},
    "dropout": _PAPER | _LITTLE_DROPOUT,
    "printed": _PAPER | {"pointer": "printed"},
}


def follow(name: str, train: list[list[str]], valid: list[list[str]], steps: int) -> None:
    import keras
    import tensorflow as tf

    from tgcm_tf.runs.recipes import MINILM

    model = tgcm_tf.ConditionalPointer.from_backbone(MINILM, "add", recipe="roc", seed=0, **TRIALS[name])
    features = model.preprocessor(list(map(as_text, valid)))
    order = tf.tile(tf.range(5)[None], [len(valid), 1])
    gates = tf.function(lambda: model.inspect(features, model.encode(features), order)["gates"])
    looks = {steps >> halvings for halvings in range(4)}

    def look(batch: int, logs: dict[str, float]) -> None:
        if batch + 1 in looks:
            means = tf.linalg.diag_part(gates()).numpy().mean(axis=0)
            print(
                f"| {name} | {batch + 1} | {logs['loss']:.2f} | {' | '.join(f'{g:.2f}' for g in means)} |", flush=True
            )

    watcher = keras.callbacks.LambdaCallback(on_train_batch_end=look)
    model.fit(train, batch_size=BATCH, steps_per_epoch=steps, seed=0, callbacks=[watcher], verbose=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds a folder roc, with its splits")
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=list(TRIALS))
    parser.add_argument("--steps", type=int, default=400, help="default: %(default)s")
    args = parser.parse_args()
    train, valid = (tgcm_tf.read_paragraphs(args.data / "roc", split=split) for split in ("train", "valid"))
    import_tensorflow_quietly()
    print("| Trial | Steps | Mean loss | Gate at 1 | 2 | 3 | 4 | 5 |\n|---|---|---|---|---|---|---|---|")
    for name in args.trials:
        follow(name, train, valid[:STORIES], args.steps)


if __name__ == "__main__":
    sys.exit(run(main))
