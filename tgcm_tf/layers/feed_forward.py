"""Two dense maps with an activation between them."""

from typing import Any

import keras
import tensorflow as tf


def _gelu(x: tf.Tensor) -> tf.Tensor:
    """The exact GELU. TensorFlow's own uses erfc, which on a CPU takes seven times as long as erf in bfloat16."""
    return 0.5 * x * (1.0 + tf.math.erf(x * 0.5**0.5))


def _gelu_tanh(x: tf.Tensor) -> tf.Tensor:
    return tf.nn.gelu(x, approximate=True)


@keras.saving.register_keras_serializable("tgcm_tf")
class FeedForward(keras.layers.Layer):
    """`activation(x W1 + b1) W2 + b2`.

    Args:
        hidden: The size of the inner layer.
        width: The size of the result.
        activation: The name of a Keras activation, or `gelu_tanh` for that approximation.

    >>> FeedForward(hidden=16, width=8)(tf.ones([5, 4])).shape
    TensorShape([5, 8])
    """

    def __init__(self, hidden: int, width: int, activation: str = "relu", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hidden, self.width, self.activation = hidden, width, activation
        function = {"gelu": _gelu, "gelu_tanh": _gelu_tanh}.get(activation, activation)
        self.inner = keras.layers.Dense(hidden, function, kernel_initializer="he_normal", name="inner")
        self.outer = keras.layers.Dense(width, name="outer")

    def build(self, inputs_shape: Any) -> None:
        self.inner.build(inputs_shape)
        self.outer.build((None, self.hidden))

    def call(self, inputs: tf.Tensor) -> tf.Tensor:
        return self.outer(self.inner(inputs))

    def compute_output_shape(self, inputs_shape: Any) -> Any:
        return (*inputs_shape[:-1], self.width)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "hidden": self.hidden, "width": self.width, "activation": self.activation}
