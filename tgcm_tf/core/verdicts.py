"""Which pairs of sentences a judge reads, and what its verdicts change. Both engines share this arithmetic.

`before`, `float[..., n, n]`, is the pointer's log-odds that the row's sentence comes before the column's. `verdicts`,
`float[..., n, n, KINDS]`, are the judge's log-odds that the column's sentence comes straight after the row's, and that
it comes later, each against the two being from different paragraphs. `asked`, `float[..., n, n]`, is 1 for the pairs
that have a verdict. `ops` is the array library: NumPy or `keras.ops`.
"""

from typing import Any

from tgcm_tf.core.flow import log_belongs as log_sigmoid

KINDS = 2
ORDER_TERMS, BELONGING_TERMS = 5, 4

_FAR = 1e9


def unsure_pairs(before: Any, real: Any, partners: int, ops: Any) -> Any:
    """`asked`: each sentence names the few others of whose side of it the pointer is least sure."""
    places = ops.cumsum(0 * real + 1, axis=-1)
    others = real[..., None] * real[..., None, :] * ops.minimum(ops.abs(places[..., None] - places[..., None, :]), 1.0)
    ranks = ops.argsort(ops.argsort(ops.abs(before) + _FAR * (1 - others), axis=-1), axis=-1)
    named = ops.where(ranks < partners, others, 0.0)
    return ops.maximum(named, ops.swapaxes(named, -1, -2))


def order_table(before: Any, verdicts: Any, asked: Any, weights: Any, ops: Any) -> Any:
    return ops.concatenate([asked * weights[0] * verdicts[..., 0], asked * weights[1] * verdicts[..., 0]], axis=-2)


def belonging_with(belonging: Any, verdicts: Any, asked: Any, weights: Any, ops: Any) -> Any:
    return belonging + weights[0] * ops.sum(asked * log_sigmoid(verdicts[..., 0], ops), axis=-1)
