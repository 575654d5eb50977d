"""Keras metrics that compare a predicted order with the author's.

Both are `int[batch, n]` and list sentence labels by position; -1 is an empty slot. Sentences with the same
label are interchangeable. Paragraphs of one sentence do not count.
"""

from functools import partial
from typing import Any

import keras
import tensorflow as tf

from tgcm_tf.metrics import measures

_register = keras.saving.register_keras_serializable("tgcm_tf")


class OrderMetric(keras.metrics.Mean):
    """A weighted mean over paragraphs. Subclasses supply `measure`."""

    default_name: str | None = None

    def __init__(self, name: str | None = None, dtype: Any = None) -> None:
        super().__init__(name=name or self.default_name, dtype=dtype)

    def measure(self, true: tf.Tensor, predicted: tf.Tensor, length: tf.Tensor) -> tf.Tensor:
        """Each paragraph's value. `length` is its number of sentences, as a float."""
        raise NotImplementedError

    def paragraph_weights(self, length: tf.Tensor) -> tf.Tensor:
        """Each paragraph's weight in the mean."""
        return tf.ones_like(length)

    def per_paragraph(self, y_true: Any, y_pred: Any) -> tuple[tf.Tensor, tf.Tensor]:
        """Each paragraph's value and weight."""
        true = tf.cast(y_true, tf.int32)
        length = measures.count(keras.ops, true >= 0)
        values = self.measure(true, tf.where(true >= 0, tf.cast(y_pred, tf.int32), -1), length)
        weights = self.paragraph_weights(length)
        return tf.where(length > 1, tf.cast(values, tf.float32), 0.0), tf.where(length > 1, weights, 0.0)

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        values, weights = self.per_paragraph(y_true, y_pred)
        if sample_weight is not None:
            weights *= tf.reshape(tf.cast(sample_weight, tf.float32), [-1])
        super().update_state(values, weights)


@_register
class KendallTau(OrderMetric):
    """`1 - 2 * inversions / pairs`: 1 for the author's order, -1 for its reverse, and 0 by chance.

    >>> round(float(KendallTau()([[0, 1, 2, 3]], [[1, 0, 2, 3]])), 2)
    0.67
    """

    default_name = "tau"
    measure = staticmethod(partial(measures.kendall_tau, keras.ops))


@_register
class PerfectMatchRatio(OrderMetric):
    """The share of paragraphs with every sentence in place.

    >>> round(float(PerfectMatchRatio()([[0, 1, 2, 3]], [[1, 0, 2, 3]])), 2)
    0.0
    """

    default_name = "pmr"
    measure = staticmethod(partial(measures.perfect_match, keras.ops))


@_register
class PositionAccuracy(OrderMetric):
    """The share of a paragraph's sentences that are in place, as a mean of paragraphs.

    >>> round(float(PositionAccuracy()([[0, 1, 2, 3]], [[1, 0, 2, 3]])), 2)
    0.5
    """

    default_name = "accuracy"
    measure = staticmethod(partial(measures.position_accuracy, keras.ops))


@_register
class MicroAccuracy(PositionAccuracy):
    """The share of all sentences that are in place.

    >>> round(float(MicroAccuracy()([[0, 1, 2, 3]], [[1, 0, 2, 3]])), 2)
    0.5
    """

    default_name = "accuracy_micro"

    def paragraph_weights(self, length: tf.Tensor) -> tf.Tensor:
        return length


@_register
class HeadAccuracy(OrderMetric):
    """The share of paragraphs with the right first sentence.

    >>> round(float(HeadAccuracy()([[0, 1, 2, 3]], [[1, 0, 2, 3]])), 2)
    0.0
    """

    default_name = "head"
    measure = staticmethod(partial(measures.right_head, keras.ops))


@_register
class TailAccuracy(OrderMetric):
    """The share of paragraphs with the right last sentence.

    >>> round(float(TailAccuracy()([[0, 1, 2, 3]], [[1, 0, 2, 3]])), 2)
    1.0
    """

    default_name = "tail"
    measure = staticmethod(partial(measures.right_tail, keras.ops))


@_register
class AdjacentPairs(OrderMetric):
    """The share of the author's adjacent pairs that stay adjacent and in order, as a mean of paragraphs.

    >>> round(float(AdjacentPairs()([[0, 1, 2, 3]], [[1, 0, 2, 3]])), 2)
    0.33
    """

    default_name = "adjacent"
    measure = staticmethod(partial(measures.adjacent_pairs, keras.ops))


def standard_metrics() -> list[OrderMetric]:
    """A new instance of each measure that `evaluate` reports."""
    kinds = KendallTau, PerfectMatchRatio, PositionAccuracy, MicroAccuracy, HeadAccuracy, TailAccuracy, AdjacentPairs
    return [kind() for kind in kinds]
