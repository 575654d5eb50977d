"""A vector for each pair of sentences, and the pointer that decodes from those."""

from typing import Any, NamedTuple

import keras
import tensorflow as tf

from tgcm_tf.layers.masking import masked_softmax
from tgcm_tf.layers.ops import ops_for


@keras.saving.register_keras_serializable("tgcm_tf")
class PairRelations(keras.layers.Layer):
    """Relates each sentence to each other one.

    Call it on `sentences`, `float[batch, n, features]`, and `overlap`, `float[batch, n, n, more]`, which is what else
    is known of each pair. It returns `pairs`, `float[batch, n, n, width]`, and `before`, `float[batch, n, n]`, whose
    `[i, j]` is the log-odds that sentence i comes anywhere before j.

    Args:
        width: The size of a pair's vector.

    >>> pairs, before = PairRelations(width=6)(tf.ones([1, 5, 8]), tf.ones([1, 5, 5, 4]))
    >>> pairs.shape
    TensorShape([1, 5, 5, 6])
    """

    def __init__(self, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width = width
        self.to_roles = keras.layers.Dense(4 * width, name="roles")
        self.from_overlap = keras.layers.Dense(width, use_bias=False, name="overlap")
        self.to_pair = keras.layers.Dense(width, "gelu", name="pair")
        self.to_before = keras.layers.Dense(1, use_bias=False, name="before")

    def build(self, sentences_shape: Any, overlap_shape: Any) -> None:
        self.to_roles.build(sentences_shape)
        self.from_overlap.build(overlap_shape)
        self.to_pair.build((None, 2 * self.width + sentences_shape[-1]))
        self.to_before.build((None, self.width))

    def call(self, sentences: tf.Tensor, overlap: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        ops = ops_for(sentences)
        a, b, u, v = ops.split(self.to_roles(sentences), 4, axis=-1)
        summed = ops.gelu(a[..., None, :] + b[..., None, :, :] + self.from_overlap(overlap), approximate=False)
        matched, alike = u[..., None, :] * v[..., None, :, :], sentences[..., None, :] * sentences[..., None, :, :]
        pairs = self.to_pair(ops.concatenate([summed, matched, alike], axis=-1))
        lead = ops.squeeze(self.to_before(pairs), -1)
        return pairs, lead - ops.swapaxes(lead, -2, -1)

    def compute_output_shape(self, sentences_shape: Any) -> Any:
        batch, n, _ = sentences_shape
        return (batch, n, n, self.width), (batch, n, n)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "width": self.width}


class Tables(NamedTuple):
    """The tables that a step of `RelationalPointer` reads, computed once for each paragraph. The candidate is c.

    Attributes:
        start: `float[batch, c, width]`, a candidate's vector while nothing is placed.
        changes: `float[batch, 2 * n, c * width]`, what each sentence adds to it by being placed, and by being last.
        ahead: `float[batch, n, c]`, the log-probability that the candidate comes before each sentence.
    """

    start: tf.Tensor
    changes: tf.Tensor
    ahead: tf.Tensor


@keras.saving.register_keras_serializable("tgcm_tf")
class RelationalPointer(keras.layers.Layer):
    """Scores a candidate by its relations to the last pick, to what else is placed, and to what remains.

    It has no state, so one matrix product scores every step or hypothesis. Call it on `sentences`,
    `float[batch, n, features]`, the `pairs` and `before` of `PairRelations`, `sentence_mask`, `bool[batch, n]`,
    `previous`, `int32[batch, q]`, and `placed`, `bool[batch, q, n]`. It returns `float[batch, q, n]`.

    >>> sentences, sentence_mask = tf.ones([1, 5, 8]), tf.ones([1, 5], tf.bool)
    >>> pairs, before = PairRelations(width=6)(sentences, tf.ones([1, 5, 5, 4]))
    >>> previous, placed = tf.constant([[-1]]), tf.zeros([1, 1, 5], tf.bool)
    >>> RelationalPointer()(sentences, pairs, before, sentence_mask, previous, placed).shape
    TensorShape([1, 1, 5])
    """

    def build(self, sentences_shape: Any, pairs_shape: Any) -> None:
        self.width = width = pairs_shape[-1]
        self.from_sentence = keras.layers.Dense(width, name="sentence")
        self.from_pair = keras.layers.Dense(4 * width, use_bias=False, name="pair")
        self.from_progress = keras.layers.Dense(width, use_bias=False, name="progress")
        self.to_score = keras.layers.Dense(1, use_bias=False, name="score")
        self.from_sentence.build(sentences_shape)
        self.from_pair.build(pairs_shape)
        self.from_progress.build((None, 3))
        self.to_score.build((None, width))

    def call(
        self,
        sentences: tf.Tensor,
        pairs: tf.Tensor,
        before: tf.Tensor,
        sentence_mask: tf.Tensor,
        previous: tf.Tensor,
        placed: tf.Tensor,
    ) -> tf.Tensor:
        return self.score(self.project(sentences, pairs, before, sentence_mask), sentence_mask, previous, placed)

    def project(self, sentences: tf.Tensor, pairs: tf.Tensor, before: tf.Tensor, sentence_mask: tf.Tensor) -> Tables:
        """The work that does not depend on the order."""
        ops = ops_for(sentences)
        relevance, remaining, placed, last = ops.split(self.from_pair(pairs), 4, axis=-1)  # [batch, n, c, width]
        # Each feature of a candidate shares out its attention, so sums over sentences keep their scale as n grows.
        shares = masked_softmax(relevance, sentence_mask[..., None, None], axis=-3)
        start = self.from_sentence(sentences) + ops.sum(shares * remaining, axis=-3)
        changes = ops.concatenate([shares * placed, last], axis=-3)
        *rows, n, _ = ops.shape(changes)
        return Tables(start, ops.reshape(changes, [*rows, n * self.width]), -ops.softplus(before))

    def score(self, tables: Tables, sentence_mask: tf.Tensor, previous: tf.Tensor, placed: tf.Tensor) -> tf.Tensor:
        """The candidates' scores, as a call gives them, from the output of `project`."""
        ops, dtype = ops_for(placed), tables.start.dtype
        *steps, n = ops.shape(placed)
        gone, remaining = ops.cast(placed, dtype), ops.cast(sentence_mask[..., None, :] & ~placed, dtype)
        changed = ops.matmul(ops.concatenate([gone, ops.one_hot(previous, n, dtype=dtype)], axis=-1), tables.changes)
        done, left = ops.sum(gone, axis=-1, keepdims=True), ops.sum(remaining, axis=-1, keepdims=True)
        progress = self.from_progress(ops.concatenate([1 / (1 + done), 1 / (1 + left), done / (done + left)], axis=-1))
        hidden = tables.start[..., None, :, :] + ops.reshape(changed, [*steps, n, self.width]) + progress[..., None, :]
        scores = ops.squeeze(self.to_score(ops.gelu(hidden, approximate=False)), -1)
        return scores + ops.matmul(remaining, tables.ahead)

    def compute_output_shape(self, sentences_shape: Any, placed_shape: Any) -> Any:
        return (*placed_shape[:2], sentences_shape[1])
