"""Logging the learning rate that the schedule gave, where Keras would log its peak."""

from collections.abc import Sequence
from typing import Any

import keras

from tgcm_tf.training.optimizers import Scheduled


def with_rate_logged(
    optimizer: Scheduled, callbacks: Sequence[keras.callbacks.Callback]
) -> list[keras.callbacks.Callback]:
    """The callbacks, with others that put the rate of an epoch's last step in its logs, as `learning_rate`.

    It is read before any callback can change the peak, and written again after those of Keras that log the peak.
    """
    rate: dict[str, float] = {}

    def read(epoch: int, logs: Any) -> None:
        logs["learning_rate"] = rate["learning_rate"] = optimizer.last_rate()

    listed = [keras.callbacks.LambdaCallback(on_epoch_end=read)]
    for callback in callbacks:
        listed.append(callback)
        if isinstance(callback, keras.callbacks.ReduceLROnPlateau | keras.callbacks.LearningRateScheduler):
            listed.append(keras.callbacks.LambdaCallback(on_epoch_end=lambda _, logs: logs.update(rate)))
    return listed


class TensorBoard(keras.callbacks.TensorBoard):
    """Keras's `TensorBoard`, but it draws the logged learning rate, and not the schedule's peak."""

    def _collect_learning_rate(self, logs: dict[str, Any]) -> dict[str, Any]:
        return logs if "learning_rate" in logs else super()._collect_learning_rate(logs)
