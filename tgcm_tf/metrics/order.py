"""Keras metrics that compare a predicted order with the author's.

Both are `int[batch, n]` and list sentence labels by position; -1 is an empty slot. Sentences with the same
label are interchangeable. Paragraphs of one sentence do not count.

>>> round(float(KendallTau()([[0, 1, 2, 3, 4]], [[1, 0, 2, 3, 4]])), 2)
0.8
"""

from typing import Any

import keras
import tensorflow as tf

_register = keras.saving.register_keras_serializable("tgcm_tf")


class OrderMetric(keras.metrics.Mean):
    """A weighted mean over paragraphs. Subclasses supply `measure`."""

    default_name: str | None = None

    def __init__(self, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(name=name or self.default_name, dtype=dtype)

    def measure(self, true: tf.Tensor, predicted: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
        """Each paragraph's value. `length` is its number of sentences, as a float."""
        raise NotImplementedError

    def weigh(self, length: tf.Tensor) -> tf.Tensor:
        """Each paragraph's weight in the mean."""
        return tf.ones_like(length)

    def per_paragraph(self, y_true: Any, y_pred: Any) -> tuple[tf.Tensor, tf.Tensor]:
        """Each paragraph's value and weight."""
        true = tf.cast(y_true, tf.int32)
        length = _count(true >= 0)
        values = self.measure(true, tf.where(true >= 0, tf.cast(y_pred, tf.int32), -1), length)
        return tf.where(length > 1, tf.cast(values, tf.float32), 0.0), tf.where(length > 1, self.weigh(length), 0.0)

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        values, weights = self.per_paragraph(y_true, y_pred)
        if sample_weight is not None:
            weights *= tf.reshape(tf.cast(sample_weight, tf.float32), [-1])
        super().update_state(values, weights)


@_register
class KendallTau(OrderMetric):
    """`1 - 2 * inversions / pairs`: 1 for the author's order, -1 for its reverse, and 0 by chance."""

    default_name = "tau"

    def measure(self, true: tf.Tensor, predicted: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
        # The k-th copy of a label stands for the author's k-th copy, which gives the fewest inversions.
        same = _equal(predicted, true) & (_copy_number(predicted)[:, :, None] == _copy_number(true)[:, None])
        position = tf.argmax(tf.cast(same, tf.int32), axis=2)
        inversions = _count(_earlier(true) & (position[:, None] > position[:, :, None]), axis=[1, 2])
        return 1 - 4 * inversions / (length * (length - 1))


@_register
class PerfectMatchRatio(OrderMetric):
    """The share of paragraphs with every sentence in place."""

    default_name = "pmr"

    def measure(self, true: tf.Tensor, predicted: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
        return tf.reduce_all(true == predicted, axis=1)


@_register
class PositionAccuracy(OrderMetric):
    """The share of a paragraph's sentences that are in place, as a mean of paragraphs."""

    default_name = "accuracy"

    def measure(self, true: tf.Tensor, predicted: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
        return _count((true == predicted) & (true >= 0)) / length


@_register
class MicroAccuracy(PositionAccuracy):
    """The share of all sentences that are in place."""

    default_name = "accuracy_micro"

    def weigh(self, length: tf.Tensor) -> tf.Tensor:
        return length


@_register
class HeadAccuracy(OrderMetric):
    """The share of paragraphs with the right first sentence."""

    default_name = "head"

    def measure(self, true: tf.Tensor, predicted: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
        return true[:, 0] == predicted[:, 0]


@_register
class TailAccuracy(OrderMetric):
    """The share of paragraphs with the right last sentence."""

    default_name = "tail"

    def measure(self, true: tf.Tensor, predicted: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
        return tf.gather(true == predicted, tf.maximum(tf.cast(length, tf.int32) - 1, 0), batch_dims=1)


@_register
class AdjacentPairs(OrderMetric):
    """The share of the author's adjacent pairs that stay adjacent and in order, as a mean of paragraphs."""

    default_name = "adjacent"

    def measure(self, true: tf.Tensor, predicted: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
        base = tf.cast(tf.reduce_max(true), tf.int64) + 1

        def pairs(order: tf.Tensor) -> tf.Tensor:
            order = tf.cast(order, tf.int64)
            return tf.where(order[:, 1:] >= 0, order[:, :-1] * base + order[:, 1:], -1)

        wanted = pairs(true)
        kept = (wanted >= 0) & (_copy_number(wanted) < _count(_equal(wanted, pairs(predicted))))
        return _count(kept) / (length - 1)


def standard_metrics() -> list[OrderMetric]:
    """A new instance of each measure that `evaluate` reports."""
    kinds = KendallTau, PerfectMatchRatio, PositionAccuracy, MicroAccuracy, HeadAccuracy, TailAccuracy, AdjacentPairs
    return [kind() for kind in kinds]


def _count(flags: tf.Tensor, axis: Any = -1) -> tf.Tensor:
    return tf.reduce_sum(tf.cast(flags, tf.float32), axis)


def _equal(left: tf.Tensor, right: tf.Tensor) -> tf.Tensor:
    return left[:, :, None] == right[:, None]


def _earlier(labels: tf.Tensor) -> tf.Tensor:
    """`[batch, i, j]`: slot i is filled, and j comes before it."""
    index = tf.range(tf.shape(labels)[1])
    return (index[:, None] > index) & (labels >= 0)[:, :, None]


def _copy_number(labels: tf.Tensor) -> tf.Tensor:
    """How many times each label has appeared earlier in its row."""
    return _count(_equal(labels, labels) & _earlier(labels))
