"""Follows the gate of the conditional pointer's Add through its first steps on ROCStories, under several settings.

It prints the mean gate of validation sentences at their true positions, which is what the paper's Table IV has, and
the mean cosine between the paragraph-aware vectors of a story's sentences. At 1, those tell the pointer nothing.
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
_SHORT = _PAPER | _LITTLE_DROPOUT | {"learning_rate": 5e-4}
TRIALS: dict[str, dict[str, Any]] = {
    "short": _SHORT,
    "slow": _PAPER | _LITTLE_DROPOUT,
    "shallow": _SHORT | {"depth": 1},
    "paper": _PAPER,
    "printed": _PAPER | {"pointer": "printed"},
}


def follow(name: str, train: list[list[str]], valid: list[list[str]], steps: int) -> None:
    import keras
    import tensorflow as tf

    from tgcm_tf.runs.recipes import MINILM

    model = tgcm_tf.ConditionalPointer.from_backbone(MINILM, "add", recipe="roc", seed=0, **TRIALS[name])
    features = model.preprocessor(list(map(as_text, valid)))
    order = tf.tile(tf.range(5)[None], [len(valid), 1])
    looks = {steps >> halvings for halvings in range(4)}

    @tf.function
    def measure() -> tf.Tensor:
        memory = model.encode(features)
        gates = tf.linalg.diag_part(model.inspect(features, memory, order)["gates"])
        units = tf.math.l2_normalize(memory["sentences"], axis=-1)
        cosines = tf.reduce_mean(tf.matmul(units, units, transpose_b=True), axis=0)
        return tf.concat([[tf.reduce_mean(cosines[tf.eye(5) == 0])], tf.reduce_mean(gates, axis=0)], axis=0)

    def look(batch: int, logs: dict[str, float]) -> None:
        if batch + 1 in looks:
            cells = " | ".join(f"{value:.2f}" for value in (logs["loss"], *measure().numpy()))
            print(f"| {name} | {batch + 1} | {cells} |", flush=True)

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
    print("| Trial | Steps | Mean loss | Cosine | Gate at 1 | 2 | 3 | 4 | 5 |\n" + "|---" * 9 + "|")
    for name in args.trials:
        follow(name, train, valid[:STORIES], args.steps)


if __name__ == "__main__":
    sys.exit(run(main))
