"""A trainable Keras layer from strings to a network's sentence and paragraph vectors."""

from typing import Any

import keras
import tensorflow as tf

from tgcm_tf.core.checks import check_format_version
from tgcm_tf.core.tokens import PADDING_ID
from tgcm_tf.decoding.graphs import Outputs, vectors
from tgcm_tf.layers import JointEncoder
from tgcm_tf.text.preprocessor import Preprocessor
from tgcm_tf.text.sentences import split_lines

FORMAT_VERSION = 1


@keras.saving.register_keras_serializable("tgcm_tf")
class TextEncoder(keras.layers.Layer):
    """A network's tokenizer and encoder as one layer, for use in your own model. `model.text_encoder()` makes one.

    Call it on `string[batch]`, a paragraph a string and a sentence a line. It returns `sentence_vectors`,
    `float[batch, n, d]` padded with 0, `sentence_mask`, `bool[batch, n]`, `paragraph_vector`, `float[batch, d]`, and
    `shortened`, `bool[batch]`. A blank string's vectors are 0. A model saved with this layer needs no other file.

    Args:
        preprocessor: The tokenizer.
        network: A functional model from the preprocessor's tensors to `sentences`, and optionally `paragraph`.

    >>> import tgcm_tf
    >>> text = keras.Input((), dtype="string")
    >>> vector = tgcm_tf.load().text_encoder()(text)["paragraph_vector"]  # doctest: +SKIP
    >>> classifier = keras.Model(text, keras.layers.Dense(3, "softmax")(vector))  # doctest: +SKIP
    """

    def __init__(self, preprocessor: Preprocessor, network: keras.Model, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.preprocessor, self.network = preprocessor, network
        self.supports_jit, self.built = False, True
        self._freeze_unused()

    @keras.layers.Layer.trainable.setter
    def trainable(self, value: bool) -> None:
        keras.layers.Layer.trainable.fset(self, value)
        self._freeze_unused()

    def _freeze_unused(self) -> None:
        """Freezes the weights that only a pointer reads, or Keras would warn that they get no gradient."""
        for layer in self.network.layers:
            if isinstance(layer, JointEncoder):
                layer.to_evidence.trainable = False

    def call(self, text: Any, training: bool = False) -> Outputs:
        text = tf.reshape(tf.convert_to_tensor(text, tf.string), [-1])
        blank = split_lines(text).row_lengths() == 0
        features = self.preprocessor.features(split_lines(tf.where(blank, ".", text)))
        encoded = self.network({name: features[name] for name in self.network.input}, training=training)
        mask = tf.reduce_any(features["token_ids"] != PADDING_ID, axis=-1)
        found = vectors(sentence_mask=mask, **encoded)
        kept = tf.cast(~blank, tf.float32)[:, None]  # a blank string was read as ".", so its vectors are zeroed
        return {
            "sentence_vectors": found["sentence_vectors"] * kept[..., None],
            "sentence_mask": mask & ~blank[:, None],
            "paragraph_vector": found["paragraph_vector"] * kept,
            "shortened": features["shortened"],
        }

    def compute_output_spec(self, text: Any, training: bool = False) -> dict[str, keras.KerasTensor]:
        batch, width = text.shape[0], self.network.output["sentences"].shape[-1]
        return {
            "sentence_vectors": keras.KerasTensor((batch, None, width), "float32"),
            "sentence_mask": keras.KerasTensor((batch, None), "bool"),
            "paragraph_vector": keras.KerasTensor((batch, width), "float32"),
            "shortened": keras.KerasTensor((batch,), "bool"),
        }

    def get_config(self) -> dict[str, Any]:
        parts = {name: keras.saving.serialize_keras_object(getattr(self, name)) for name in ("preprocessor", "network")}
        return {**super().get_config(), "format_version": FORMAT_VERSION, **parts}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "TextEncoder":
        config = dict(config)
        check_format_version(config.pop("format_version", None), FORMAT_VERSION, "The TextEncoder")
        return cls(**keras.saving.deserialize_keras_object(config))
