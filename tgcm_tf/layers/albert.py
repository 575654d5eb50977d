"""ALBERT: one BERT block, applied again and again to two segments of text."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from tgcm_tf.core.tokens import PADDING_ID
from tgcm_tf.layers.bert import EPSILON, BertBlock
from tgcm_tf.layers.packing import plan_packing, take_rows
from tgcm_tf.layers.row_norm import RowNorm
from tgcm_tf.layers.shapes import pad_rows

# The feed-forward layer's first units, which the ONNX engine keeps in float32. `load_albert` puts the loudest there.
LOUD_UNITS = 16
VIEWS = 3  # of a pair at one depth: `[CLS]`, and the mean of each segment


@keras.saving.register_keras_serializable("tgcm_tf")
class Albert(keras.layers.Layer):
    """Reads pairs of sentences as `[CLS] first [SEP] second [SEP]`.

    Call it on `first` and `second`, `int32[pairs, tokens]` padded with 0, each with its own `[CLS]` and `[SEP]`. It
    returns `float[pairs, features]`: at each of the `taps`, the vector of `[CLS]` and the mean of each segment.

    Args:
        vocabulary_size: The number of token ids.
        taps: How often the block has been applied at each place that is read. The last is the depth.
        heads: The number of attention heads.
        width: The size of a token's vector.
        hidden: The inner size of the feed-forward layer.
        embedding: The size of the tables' rows.
        max_positions: The number of positions.

    >>> albert = Albert(vocabulary_size=50, taps=[1, 3], heads=2, width=8, hidden=32, embedding=4)
    >>> albert(tf.constant([[2, 7, 3, 0]]), tf.constant([[2, 8, 9, 3]])).shape
    TensorShape([1, 48])
    """

    def __init__(
        self,
        vocabulary_size: int,
        taps: Sequence[int],
        heads: int,
        width: int,
        hidden: int,
        embedding: int,
        max_positions: int = 512,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.vocabulary_size, self.taps, self.heads, self.width = vocabulary_size, tuple(taps), heads, width
        self.hidden, self.embedding, self.max_positions = hidden, embedding, max_positions
        self.norm: Any = RowNorm(epsilon=EPSILON, name="embedding_norm")
        self.projection = keras.layers.Dense(width, name="projection")
        self.block: Any = BertBlock(width, hidden, 0.0, name="block")

    @property
    def features(self) -> int:
        """The size of what a call returns for a pair."""
        return len(self.taps) * VIEWS * self.width

    def build(self, first_shape: Any = None) -> None:
        def table(name: str, rows: int) -> keras.Variable:
            return self.add_weight((rows, self.embedding), "random_uniform", trainable=False, name=name)

        self.pieces = table("pieces", self.vocabulary_size)
        self.positions, self.segments = table("positions", self.max_positions), table("segments", 2)
        self.norm.build((None, self.embedding))
        self.projection.build((None, self.embedding))
        self.block.build((None, self.width))

    def call(self, first: tf.Tensor, second: tf.Tensor) -> tf.Tensor:
        joined = tf.concat([first, second[:, 1:]], axis=1)
        real = joined != PADDING_ID
        pair, column = tf.unstack(tf.cast(tf.where(real), tf.int32), 2, axis=1)
        lengths, segment = (
            tf.math.count_nonzero(real, 1, dtype=tf.int32),
            tf.cast(column >= tf.shape(first)[1], "int32"),
        )
        packing = plan_packing(lengths, tf.zeros_like(pair), self.heads)
        packing = packing._replace(outward=pad_rows(packing.outward))
        x = take_rows(self.pieces, joined[real]) + take_rows(self.positions, tf.ragged.range(lengths).values)
        x = self.projection(pad_rows(self.norm(x + take_rows(self.segments, segment))))
        view, views = VIEWS * pair + tf.where(column == 0, 0, 1 + segment), []
        for depth in range(1, self.taps[-1] + 1):
            x = self.block(x, packing, tf.zeros([self.heads]))
            if depth in self.taps:
                words = tf.cast(x[: tf.size(pair)], tf.float32)
                means = tf.math.unsorted_segment_mean(words, view, VIEWS * tf.size(lengths))
                views.append(tf.reshape(means, [-1, VIEWS * self.width]))
        return tf.concat(views, axis=1)

    def compute_output_shape(self, first_shape: Any) -> Any:
        return first_shape[0], self.features

    def get_config(self) -> dict[str, Any]:
        names = ("vocabulary_size", "heads", "width", "hidden", "embedding", "max_positions")
        return {**super().get_config(), **{name: getattr(self, name) for name in names}, "taps": list(self.taps)}
