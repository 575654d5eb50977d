"""Auxiliary losses on pairs of sentences and on strays, which are added to the pointer's loss."""

from typing import Any

import keras
import tensorflow as tf

from tgcm_tf.layers.masking import mask_scores
from tgcm_tf.layers.teacher import previous_picks
from tgcm_tf.training.loss import paragraph_mean


@keras.saving.register_keras_serializable("tgcm_tf")
class PrecedenceLoss(keras.layers.Layer):
    """Passes `before` on, and adds a loss on which of each two sentences comes first in the order behind `placed`.

    The loss is the mean over a paragraph's pairs times n - 1, so that it grows with n as the pointer's does.

    Args:
        weight: The loss's coefficient.
    """

    def __init__(self, weight: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.weight = weight

    def call(self, before: tf.Tensor, placed: tf.Tensor, sentence_mask: tf.Tensor) -> tf.Tensor:
        gone, remaining = tf.cast(placed, tf.float32), tf.cast(sentence_mask[:, None] & ~placed, tf.float32)
        precedes = tf.minimum(tf.matmul(gone, remaining, transpose_a=True), 1.0)
        total = tf.reduce_sum(precedes * tf.nn.softplus(-tf.cast(before, tf.float32)), axis=[1, 2])
        count = tf.reduce_sum(tf.cast(sentence_mask, tf.float32), axis=1)
        self.add_loss(self.weight * paragraph_mean(2 * total / count))
        return before

    def compute_output_shape(self, before_shape: Any) -> Any:
        return before_shape


@keras.saving.register_keras_serializable("tgcm_tf")
class NeighbourLoss(keras.layers.Layer):
    """Passes `pairs` on, and adds a loss on picking each sentence's next and previous one in `order`.

    The last sentence is its own next one, and the first its own previous one.

    Args:
        weight: The coefficient of the mean of the two directions' losses, summed over a paragraph.
    """

    def __init__(self, weight: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.weight = weight
        self.to_scores = keras.layers.Dense(2, use_bias=False, name="scores")

    def build(self, pairs_shape: Any) -> None:
        self.to_scores.build(pairs_shape)

    def call(self, pairs: tf.Tensor, order: tf.Tensor, sentence_mask: tf.Tensor) -> tf.Tensor:
        n = tf.shape(sentence_mask)[1]
        follows = tf.matmul(tf.one_hot(previous_picks(order), n), tf.one_hot(order, n), transpose_a=True)
        onward, backward = tf.unstack(self.to_scores(pairs), 2, axis=-1)
        scores = tf.stack([onward, tf.linalg.matrix_transpose(backward)])  # [2, batch, n, n]
        truth = tf.stack([follows, tf.linalg.matrix_transpose(follows)])
        ends = tf.cast(sentence_mask, tf.float32) - tf.reduce_sum(truth, axis=-1)
        log_chances = tf.nn.log_softmax(mask_scores(scores, sentence_mask[:, None]))
        total = -tf.reduce_sum((truth + ends[..., None] * tf.eye(n)) * log_chances, axis=[2, 3])
        self.add_loss(self.weight * paragraph_mean(total))
        return pairs

    def compute_output_shape(self, pairs_shape: Any) -> Any:
        return pairs_shape


@keras.saving.register_keras_serializable("tgcm_tf")
class BelongingLoss(keras.layers.Layer):
    """Returns the mask of the sentences to put in order. In training, strays are those that `order` leaves out.

    It then adds a loss on `belonging`, the log-odds that each sentence is no stray, summed over a paragraph.
    """

    def call(
        self, belonging: tf.Tensor, order: tf.Tensor, sentence_mask: tf.Tensor, training: bool = False
    ) -> tf.Tensor:
        if not training:
            return tf.identity(sentence_mask)
        own = tf.reduce_max(tf.one_hot(order, tf.shape(sentence_mask)[1]), axis=1)
        each = tf.nn.sigmoid_cross_entropy_with_logits(own, tf.cast(belonging, tf.float32))
        judged = sentence_mask & (tf.math.count_nonzero(sentence_mask, axis=1, keepdims=True) > 1)
        self.add_loss(paragraph_mean(tf.reduce_sum(tf.where(judged, each, 0.0), axis=1)))
        return own > 0

    def compute_output_spec(self, belonging: Any, order: Any, sentence_mask: Any, training: bool = False) -> Any:
        return keras.KerasTensor(sentence_mask.shape, "bool")
