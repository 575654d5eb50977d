"""The conditional pointer's LSTM decoder (Sec. III-E), and the layer that scores candidate sentences (Eq. 6)."""

from typing import Any

import keras
import tensorflow as tf

from tgcm_tf.core.checks import check_known

POINTER_FORMS = ("additive", "printed")


@keras.saving.register_keras_serializable("tgcm_tf")
class PointerLSTM(keras.layers.Layer):
    """Reads the sentences placed so far, and gives the query for the next one.

    Call it on `paragraph`, `float[batch, features]`, `sentences`, `float[batch, n, width]`, and `previous`,
    `int32[batch, steps]`, the pick before each step, with -1 at the first, where it reads zeros. It returns
    `float[batch, steps, units]`. `initial_state` and `step` give the same for many hypotheses, a step at a time.

    Args:
        units: The size of the LSTM. Its first hidden state is a dense map of the paragraph's vector.

    >>> PointerLSTM(units=6)(tf.ones([1, 4]), tf.ones([1, 5, 8]), tf.constant([[-1, 2, 0]])).shape
    TensorShape([1, 3, 6])
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.to_state = keras.layers.Dense(units, name="first_state")
        # Not `keras.layers.LSTM`, which on a GPU traces an op that only cuDNN can run.
        self.rnn = keras.layers.RNN(keras.layers.LSTMCell(units, name="cell"), return_sequences=True, name="lstm")

    def build(self, paragraph_shape: Any, sentences_shape: Any) -> None:
        self.to_state.build(paragraph_shape)
        self.rnn.build((None, None, sentences_shape[-1]))

    def call(self, paragraph: tf.Tensor, sentences: tf.Tensor, previous: tf.Tensor) -> tf.Tensor:
        state = [part[:, 0] for part in self.initial_state(paragraph)]
        return self.rnn(_pick(sentences, previous), initial_state=state)

    def initial_state(self, paragraph: tf.Tensor) -> list[tf.Tensor]:
        """The hidden and cell states, each `float[batch, hypotheses = 1, units]`."""
        hidden = self.to_state(paragraph)[:, None]
        return [hidden, tf.zeros_like(hidden)]

    def step(
        self, state: list[tf.Tensor], sentences: tf.Tensor, previous: tf.Tensor
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        """Reads each hypothesis's last pick, `int32[batch, hypotheses]`, and returns the queries and the state."""
        read, *flat = (tf.reshape(x, [-1, x.shape[-1]]) for x in (_pick(sentences, previous), *state))
        shape = [tf.shape(previous)[0], tf.shape(previous)[1], self.units]
        hidden, cell = (tf.reshape(part, shape) for part in self.rnn.cell(read, flat)[1])
        return hidden, [hidden, cell]

    def compute_output_shape(self, paragraph_shape: Any, previous_shape: Any) -> Any:
        return (paragraph_shape[0], previous_shape[1], self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}


def _pick(sentences: tf.Tensor, previous: tf.Tensor) -> tf.Tensor:
    return tf.matmul(tf.one_hot(previous, tf.shape(sentences)[1], dtype=sentences.dtype), sentences)


@keras.saving.register_keras_serializable("tgcm_tf")
class FeedForwardPointer(keras.layers.Layer):
    """Eq. 6: scores candidates by `q = relu(Wq query)` and `k = relu(Wk candidate)`.

    Call it on `queries`, `float[batch, q, features]`, and `candidates`, `float[batch, n, features]`, or
    `float[batch, q, n, features]` where each query has its own. It returns `float[batch, q, n]`.

    Args:
        width: The size of `q` and `k`.
        form: `"additive"` is `v tanh(q + k)`. `"printed"` is the paper's `v tanh([q; k])`, in which the query
            adds the same to every score, so that a softmax ignores it.
        dropout: The rate on the queries and the candidates.

    >>> FeedForwardPointer(width=8)(tf.ones([1, 3, 6]), tf.ones([1, 5, 8])).shape
    TensorShape([1, 3, 5])
    """

    def __init__(self, width: int, form: str = "additive", dropout: float = 0.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        check_known("form of the pointer", [form], POINTER_FORMS)
        self.width, self.form = width, form
        self.to_query = keras.layers.Dense(width, "relu", name="query")
        self.to_key = keras.layers.Dense(width, "relu", name="key")
        self.to_score = keras.layers.Dense(1, use_bias=False, name="score")
        self.dropout = keras.layers.Dropout(dropout)

    def build(self, queries_shape: Any, candidates_shape: Any) -> None:
        self.to_query.build(queries_shape)
        self.to_key.build(candidates_shape)
        self.to_score.build((None, self.width if self.form == "additive" else 2 * self.width))

    def call(self, queries: tf.Tensor, candidates: tf.Tensor, training: bool = False) -> tf.Tensor:
        q = self.to_query(self.dropout(queries, training=training))[:, :, None]
        k = self.to_key(self.dropout(candidates, training=training))
        k = k[:, None] if k.shape.rank == 3 else k
        hidden = q + k if self.form == "additive" else tf.concat([q + tf.zeros_like(k), k + tf.zeros_like(q)], -1)
        return self.to_score(tf.tanh(hidden))[..., 0]

    def compute_output_shape(self, queries_shape: Any, candidates_shape: Any) -> Any:
        return (*queries_shape[:2], candidates_shape[-2])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "width": self.width, "form": self.form, "dropout": self.dropout.rate}
