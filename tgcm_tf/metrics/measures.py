"""Measures of a predicted order against the author's, written once for NumPy and for Keras's tensors.

Both orders are `int[batch, n]` and list sentence labels by position; -1 is an empty slot. Sentences with the same
label are interchangeable. `ops` is the array library: `numpy`, or `keras.ops`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Array = Any


def kendall_tau(ops: Any, true: Array, predicted: Array, length: Array) -> Array:
    """`1 - 2 * inversions / pairs`."""
    # The k-th copy of a label stands for the author's k-th copy, which gives the fewest inversions.
    same = _equal(predicted, true) & _equal(_copy_number(ops, predicted), _copy_number(ops, true))
    position = ops.argmax(ops.where(same, 1, 0), axis=2)
    inversions = count(ops, _earlier(ops, true) & (position[:, None] > position[:, :, None]), axis=(1, 2))
    return 1 - 4 * inversions / ops.maximum(length * (length - 1), 1)


def perfect_match(ops: Any, true: Array, predicted: Array, length: Array) -> Array:
    """Whether every sentence is in place."""
    return ops.all(true == predicted, axis=1)


def position_accuracy(ops: Any, true: Array, predicted: Array, length: Array) -> Array:
    """The share of the sentences that are in place."""
    return count(ops, (true == predicted) & (true >= 0)) / ops.maximum(length, 1)


def right_head(ops: Any, true: Array, predicted: Array, length: Array) -> Array:
    """Whether the first sentence is right."""
    return true[:, 0] == predicted[:, 0]


def right_tail(ops: Any, true: Array, predicted: Array, length: Array) -> Array:
    """Whether the last sentence is right."""
    places = ops.cumsum(ops.where(true >= 0, 1.0, 0.0), axis=1)
    return ops.any((true == predicted) & (true >= 0) & (places == length[:, None]), axis=1)


def adjacent_pairs(ops: Any, true: Array, predicted: Array, length: Array) -> Array:
    """The share of the author's adjacent pairs that stay adjacent and in order."""

    def same_pairs(other: Array) -> Array:
        return _equal(true[:, :-1], other[:, :-1]) & _equal(true[:, 1:], other[:, 1:])

    earlier_copies = count(ops, same_pairs(true) & _earlier(ops, true[:, 1:]))
    kept = (true[:, 1:] >= 0) & (earlier_copies < count(ops, same_pairs(predicted)))
    return count(ops, kept) / ops.maximum(length - 1, 1)


class Measure(NamedTuple):
    """A measure in NumPy, for `tally`. Paragraphs of one sentence do not count.

    Attributes:
        name: What it is reported as.
        function: Gives each paragraph's value.
        by_sentence: Whether a paragraph weighs as much as it has sentences.

    >>> values, weights = Measure("tau", kendall_tau).per_paragraph([[0, 1, 2, 3, 4]], [[1, 0, 2, 3, 4]])
    >>> values.tolist(), weights.tolist()
    ([0.8], [1.0])
    """

    name: str
    function: Callable[..., Array]
    by_sentence: bool = False

    def per_paragraph(self, y_true: Any, y_pred: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each paragraph's value and weight."""
        true = np.asarray(y_true)
        length = count(np, true >= 0)
        values = self.function(np, true, np.where(true >= 0, y_pred, -1), length)
        return np.where(length > 1, values, 0.0), np.where(length > 1, length if self.by_sentence else 1.0, 0.0)


PERFECT_MATCH = Measure("pmr", perfect_match)
STANDARD_MEASURES = (
    Measure("tau", kendall_tau),
    PERFECT_MATCH,
    Measure("accuracy", position_accuracy),
    Measure("accuracy_micro", position_accuracy, by_sentence=True),
    Measure("head", right_head),
    Measure("tail", right_tail),
    Measure("adjacent", adjacent_pairs),
)


def count(ops: Any, flags: Array, axis: Any = -1) -> Array:
    """How many flags are set, as a float."""
    return ops.sum(ops.where(flags, 1.0, 0.0), axis=axis)


def _equal(left: Array, right: Array) -> Array:
    return left[:, :, None] == right[:, None]


def _earlier(ops: Any, labels: Array) -> Array:
    """`[batch, i, j]`: slot i is filled, and j comes before it."""
    index = ops.cumsum(ops.ones_like(labels), axis=1)
    return (index[:, :, None] > index[:, None]) & (labels >= 0)[:, :, None]


def _copy_number(ops: Any, labels: Array) -> Array:
    """How many times each label has appeared earlier in its row."""
    return count(ops, _equal(labels, labels) & _earlier(ops, labels))
