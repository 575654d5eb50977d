"""Multi-head attention whose keys and values can be projected once and used at every step."""

from typing import Any

import keras
import tensorflow as tf

from tgcm_tf.errors import InputError
from tgcm_tf.layers.masking import masked_softmax


@keras.saving.register_keras_serializable("tgcm_tf")
class Attention(keras.layers.Layer):
    """Scaled dot-product attention with several heads (TGCM's Eq. 7).

    Call it on `queries`, `float[batch, q, features]`, `context`, `float[batch, n, features]`, and
    `allowed`, a `bool` that broadcasts to `[batch, q, n]`. It returns `float[batch, q, width]`.

    Args:
        width: The size of all heads together, and of the result.
        heads: The number of heads, which must divide `width`.
    """

    def __init__(self, width: int, heads: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if width % heads:
            raise InputError(f"heads={heads} does not divide the width, {width}. Choose a divisor.")
        self.width, self.heads = width, heads
        self.to_query = keras.layers.Dense(width, name="query")
        self.to_key_value = keras.layers.Dense(2 * width, name="key_value")
        self.to_output = keras.layers.Dense(width, name="output")

    def build(self, queries_shape: Any, context_shape: Any) -> None:
        self.to_query.build(queries_shape)
        self.to_key_value.build(context_shape)
        self.to_output.build((None, self.width))

    def call(self, queries: tf.Tensor, context: tf.Tensor, allowed: tf.Tensor) -> tf.Tensor:
        return self.attend(queries, self.project(context), allowed)

    def project(self, context: tf.Tensor) -> tf.Tensor:
        """The keys and values side by side: `float[batch, n, 2 * width]`."""
        return self.to_key_value(context)

    def attend(self, queries: tf.Tensor, projected: tf.Tensor, allowed: tf.Tensor) -> tf.Tensor:
        """The same as a call, given the output of `project`."""
        keys, values = map(self._split_heads, tf.split(projected, 2, axis=-1))
        scores = tf.matmul(self._split_heads(self.to_query(queries)), keys, transpose_b=True)
        weights = masked_softmax(scores * (self.width // self.heads) ** -0.5, allowed[:, None])
        mixed = tf.transpose(tf.matmul(weights, values), [0, 2, 1, 3])  # [batch, q, heads, size]
        return self.to_output(tf.reshape(mixed, [tf.shape(queries)[0], tf.shape(queries)[1], self.width]))

    def _split_heads(self, x: tf.Tensor) -> tf.Tensor:
        shape = [tf.shape(x)[0], tf.shape(x)[1], self.heads, self.width // self.heads]
        return tf.transpose(tf.reshape(x, shape), [0, 2, 1, 3])

    def compute_output_shape(self, queries_shape: Any) -> Any:
        return (*queries_shape[:-1], self.width)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "width": self.width, "heads": self.heads}
