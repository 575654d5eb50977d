"""The negative log-likelihood of an order."""

from typing import Any

import keras
import tensorflow as tf

from tgcm_tf.decoding import order_log_prob


@keras.saving.register_keras_serializable("tgcm_tf")
class PointerLoss(keras.losses.Loss):
    """Minus the log-probability of the true order: a sum over steps and a mean over paragraphs.

    >>> round(float(PointerLoss()([[0, 1]], [[[0.0, 0.0], [-1e9, 0.0]]])), 3)  # one even choice
    0.693
    """

    def __init__(self, name: str = "pointer_loss", **kwargs: Any) -> None:
        super().__init__(name=name, **kwargs)

    def call(self, y_true: tf.Tensor, y_pred: tf.Tensor) -> tf.Tensor:
        return -order_log_prob(y_true, y_pred)
