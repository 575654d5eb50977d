"""The negative log-likelihood of an order."""

from typing import Any

import keras
import tensorflow as tf


def order_log_prob(order: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    """Each order's log-probability under `float[batch, steps, n]` logits. A label of -1 is an empty slot."""
    picked = tf.one_hot(tf.cast(order, tf.int32), tf.shape(logits)[-1])
    return tf.reduce_sum(picked * tf.nn.log_softmax(logits), axis=[1, 2])


@keras.saving.register_keras_serializable("tgcm_tf")
class PointerLoss(keras.losses.Loss):
    """Minus the log-probability of the true order: a sum over steps and a mean over paragraphs."""

    def __init__(self, name: str = "pointer_loss", **kwargs: Any) -> None:
        super().__init__(name=name, **kwargs)

    def call(self, y_true: tf.Tensor, y_pred: tf.Tensor) -> tf.Tensor:
        return -order_log_prob(y_true, y_pred)
