"""The negative log-likelihood of an order, and the mean over paragraphs that other losses take."""

from contextvars import ContextVar
from typing import Any

import keras
import tensorflow as tf

from tgcm_tf.decoding import order_log_prob

# The batch's `sample_weight` during a step. Keras does not pass it to the losses that layers add.
SAMPLE_WEIGHT: ContextVar[tf.Tensor | None] = ContextVar("weights", default=None)


@keras.saving.register_keras_serializable("tgcm_tf")
class PointerLoss(keras.losses.Loss):
    """The negative log-likelihood of the true order: a sum over steps and a mean over paragraphs.

    >>> round(float(PointerLoss()([[0, 1]], [[[0.0, 0.0], [-1e9, 0.0]]])), 3)  # one even choice
    0.693
    """

    def __init__(self, name: str = "pointer_loss", **kwargs: Any) -> None:
        super().__init__(name=name, **kwargs)

    def call(self, y_true: tf.Tensor, y_pred: tf.Tensor) -> tf.Tensor:
        return -order_log_prob(y_true, y_pred)


def paragraph_mean(losses: tf.Tensor) -> tf.Tensor:
    """The mean of `float[..., batch]`, weighted as Keras weighs the compiled loss."""
    weights = SAMPLE_WEIGHT.get()
    return tf.reduce_mean(losses if weights is None else losses * tf.cast(weights, losses.dtype))
