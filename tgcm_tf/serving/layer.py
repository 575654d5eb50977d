"""A Keras layer that calls a SavedModel export."""

import hashlib
import os
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
import tensorflow_text  # noqa: F401 (registers the ops that the export uses)

from tgcm_tf.core.checks import check_format_version, check_known
from tgcm_tf.core.files import StrPath
from tgcm_tf.errors import InputError, ModelError
from tgcm_tf.models.export.layout import GRAPH, check_export

FORMAT_VERSION = 1


@keras.saving.register_keras_serializable("tgcm_tf")
class SavedModelLayer(keras.layers.Layer):
    """A frozen Keras layer that calls one signature of an export, and returns its outputs by name.

    Call it on `string[batch]`, a paragraph a string and a sentence a line. `beam_search` also takes `first=` and
    `last=`, which pin nothing by default. A model saved with this layer holds the export's path and digest, not its
    weights. A SavedModel is a program: load one, or such a model, only from a source that you trust.

    Args:
        path: One version of an export.
        signature: `embed`, `score`, `serving_default` or `beam_search`.

    >>> text = keras.Input((), dtype="string")
    >>> vector = SavedModelLayer("saved_models/abstracts/1")(text)["paragraph_vector"]  # doctest: +SKIP
    """

    def __init__(self, path: StrPath, signature: str = "embed", **kwargs: Any) -> None:
        super().__init__(**kwargs | {"trainable": False})
        self.trainable = kwargs.get("trainable", False)  # which refuses True
        check_export(path)
        self.export_path, self.signature = os.fspath(path), signature
        self._absolute, self._digest = os.path.abspath(path), _digest(path)
        try:
            self._export = tf.saved_model.load(self.export_path)
        except (tf.errors.OpError, OSError, IndexError, ValueError) as error:
            raise ModelError(f"{path}: cannot be loaded ({' '.join(str(error).split())[:300]}).") from error
        check_known("signature", [signature], list(self._export.signatures))
        self.supports_jit, self.built = False, True

    @property
    def trainable(self) -> bool:
        """Always False. Setting it to True, here or on a model that holds the layer, raises an `InputError`."""
        return False

    @trainable.setter
    def trainable(self, value: bool) -> None:
        if value:
            raise InputError(
                "A SavedModelLayer cannot be trained, since an export has no gradients. For a layer that can, "
                "load the model that was exported, and use its text_encoder()."
            )

    def call(self, text: Any, first: Any = None, last: Any = None) -> dict[str, tf.Tensor]:
        text = tf.convert_to_tensor(text, tf.string)
        inputs = {"text": tf.squeeze(text, 1) if text.shape.rank == 2 else text}
        if self.signature == "beam_search":
            for end, pin in (("first", first), ("last", last)):
                inputs[end] = tf.fill([tf.size(text)], -1) if pin is None else tf.reshape(tf.cast(pin, tf.int32), [-1])
        elif first is not None or last is not None:
            raise InputError(f"Only beam_search takes first and last, and this layer calls {self.signature}.")
        return tf.nest.map_structure(tf.stop_gradient, self._export.signatures[self.signature](**inputs))

    def compute_output_spec(self, text: Any, first: Any = None, last: Any = None) -> dict[str, keras.KerasTensor]:
        specs = self._export.signatures[self.signature].structured_outputs
        return {
            name: keras.KerasTensor((text.shape[0], *spec.shape[1:]), spec.dtype.name) for name, spec in specs.items()
        }

    def get_config(self) -> dict[str, Any]:
        export = {"paths": [self.export_path, self._absolute], "digest": self._digest, "signature": self.signature}
        return {**super().get_config(), "format_version": FORMAT_VERSION, **export}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "SavedModelLayer":
        config = config | {"trainable": False}  # earlier releases stored True, which had no effect
        check_format_version(config.pop("format_version", None), FORMAT_VERSION, "The SavedModelLayer")
        paths, digest = dict.fromkeys(config.pop("paths")), config.pop("digest")
        for path in paths:
            if Path(path, GRAPH).is_file() and _digest(path) == digest:
                return cls(path, **config)
        raise ModelError(f"This model needs the export that it was built on, unchanged, at {' or at '.join(paths)}.")


def _digest(path: StrPath) -> str:
    """The SHA-256 of an export's graph, and of the index that holds each weight's checksum."""
    files = [Path(path, GRAPH), *Path(path).glob("variables/variables.index")]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
