"""Validation at the end of an epoch, by decoding the paragraphs."""

from collections.abc import Callable, Container, Sequence
from typing import Any

import keras


class Validation(keras.callbacks.Callback):
    """Adds `val_` scores to an epoch's logs. It goes first, so that the other callbacks see them.

    Args:
        evaluate: Returns the scores.
        others: The other callbacks, which are told when validation begins and ends.
        epochs: The epochs, counted from 1, after which to validate.
    """

    def __init__(
        self,
        evaluate: Callable[[], dict[str, float]],
        others: Sequence[keras.callbacks.Callback],
        epochs: Container[int],
    ) -> None:
        super().__init__()
        self.evaluate, self.others, self.epochs = evaluate, keras.callbacks.CallbackList(others), epochs

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if epoch + 1 in self.epochs:
            self.others.on_test_begin()
            self.others.on_test_end(scores := self.evaluate())
            logs.update({f"val_{name}": value for name, value in scores.items()})
