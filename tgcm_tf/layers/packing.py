"""Self-attention over sequences that lie end to end, with no padding between them."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import tensorflow as tf

# Sequences share a group if their lengths fall between the same two powers of this.
_LENGTH_STEP = 1.25
# The most scores that a head has in one group, unless a single sequence has more. It bounds attention's memory.
_GROUP_SCORES = 2**17
# The score of a padding slot. It is low enough to vanish in a softmax, and fits half precision.
_PADDING_SCORE = -3e4


class Packing(NamedTuple):
    """Where packed tokens go for attention, which needs rectangles: groups of sequences of like length.

    Attributes:
        rows: `int32[groups]`, the number of sequences in each group.
        columns: `int32[groups]`, the length of its longest.
        tokens: `int32[slots]`, the token in each slot of the groups, row after row. Padding repeats a token.
        slots: `int32[tokens]`, the slot of each token.
        parts: `int32[slots]`, the part of its sequence that each slot belongs to, or -1 for padding.
    """

    rows: tf.Tensor
    columns: tf.Tensor
    tokens: tf.Tensor
    slots: tf.Tensor
    parts: tf.Tensor


def plan_packing(lengths: tf.Tensor, parts: tf.Tensor) -> Packing:
    """Groups sequences of `lengths`, none of them 0, whose tokens belong to `parts`, `int32[tokens]`."""
    by_length = tf.argsort(lengths)
    sorted_lengths = tf.gather(lengths, by_length)
    size_class = tf.math.ceil(tf.math.log(tf.cast(sorted_lengths, tf.float32)) / math.log(_LENGTH_STEP))
    most_rows = tf.maximum(tf.cast(_GROUP_SCORES / _LENGTH_STEP ** (2 * size_class), tf.int32), 1)
    group, rows = cut_runs(size_class, most_rows)
    columns = tf.gather(sorted_lengths, tf.cumsum(rows) - 1)
    padded_lengths = tf.gather(columns, group)

    column = tf.ragged.range(padded_lengths, row_splits_dtype=tf.int32)
    row = column.value_rowids()
    real = column.values < tf.gather(sorted_lengths, row)
    first_token = tf.gather(tf.cumsum(lengths, exclusive=True), by_length)
    tokens = tf.gather(first_token, row) + tf.where(real, column.values, 0)
    first_slot = tf.gather(tf.cumsum(padded_lengths, exclusive=True), tf.math.invert_permutation(by_length))
    slots = tf.ragged.range(first_slot, first_slot + lengths).values
    return Packing(rows, columns, tokens, slots, tf.where(real, tf.gather(parts, tokens), -1))


def cut_runs(classes: tf.Tensor, most: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Cuts sorted items into groups of one class and `most` items or fewer. Returns each one's group, and the sizes."""
    _, run, lengths = tf.unique_with_counts(classes)
    index = tf.range(tf.size(classes))
    _, group, sizes = tf.unique_with_counts(index - (index - tf.gather(tf.cumsum(lengths, exclusive=True), run)) % most)
    return group, sizes


def attend_packed(
    projected: tf.Tensor, packing: Packing, heads: int, bias: tf.Tensor | None, dropout: Callable[..., tf.Tensor]
) -> tf.Tensor:
    """Scaled dot-product attention within each sequence.

    Args:
        projected: `float[tokens, 3 * width]`, each token's query, key and value.
        bias: `float[heads]`, added to the score of two tokens from different parts.
        dropout: Applied to the attention weights.

    Returns:
        `float[tokens, width]`.
    """
    width = projected.shape[-1] // 3
    size = width // heads
    groups, sizes = tf.size(packing.rows), packing.rows * packing.columns

    def by_group(dtype: tf.DType, *shape: int) -> tf.TensorArray:
        return tf.TensorArray(dtype, groups, infer_shape=False, element_shape=[None, *shape])

    inputs = by_group(projected.dtype, 3 * width).split(take_rows(projected, packing.tokens), sizes)
    all_parts = by_group(tf.int32).split(packing.parts, sizes)
    bias = None if bias is None else tf.cast(bias, projected.dtype)

    def attend(group: tf.Tensor, outputs: tf.TensorArray) -> tuple[Any, ...]:
        rows, columns = packing.rows[group], packing.columns[group]
        together = tf.reshape(inputs.read(group), [rows, columns, 3, heads, size])
        queries, keys, values = tf.unstack(tf.transpose(together, [2, 0, 3, 1, 4]))  # [rows, heads, columns, size]
        parts = tf.tile(tf.reshape(all_parts.read(group), [rows, 1, columns]), [1, heads, 1])
        scores = _scores(queries * size**-0.5, keys, parts, bias)
        mixed = tf.matmul(dropout(tf.nn.softmax(scores)), values)
        return group + 1, outputs.write(group, tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [-1, width]))

    start = 0, by_group(projected.dtype, width)
    _, outputs = tf.while_loop(lambda group, _: group < groups, attend, start, parallel_iterations=1)
    return take_rows(outputs.concat(), packing.slots)


def _scores(queries: tf.Tensor, keys: tf.Tensor, parts: tf.Tensor, bias: tf.Tensor | None) -> tf.Tensor:
    """Query times key, with the mask and the bias as further features, which is cheaper than adding them after."""
    padding = tf.cast(parts[..., None] < 0, keys.dtype)
    of_queries, of_keys = [queries, tf.ones_like(padding)], [keys, _PADDING_SCORE * padding]
    if bias is not None:
        own = tf.one_hot(parts, tf.reduce_max(parts) + 1, dtype=keys.dtype)
        of_queries.append(bias[:, None, None] * (1 - own))
        of_keys.append(own)
    return tf.matmul(tf.concat(of_queries, axis=-1), tf.concat(of_keys, axis=-1), transpose_b=True)


def take_rows(matrix: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
    """`matrix[rows]`. The reshape makes the gradient dense, which TensorFlow would otherwise do with a warning."""
    return tf.gather(tf.reshape(matrix, [-1, matrix.shape[-1]]), rows)
