"""The ensemble pointer: a joint pointer whose scores are mixed with those of a second, frozen one."""

from dataclasses import asdict
from typing import Any

import keras
import tensorflow as tf

from tgcm_tf import layers
from tgcm_tf.decoding import Memory, State
from tgcm_tf.errors import InputError
from tgcm_tf.metrics import Evaluation
from tgcm_tf.models.ensemble.partner import Partner
from tgcm_tf.models.export.onnx_file import GraphWriter
from tgcm_tf.models.export.weights import copy_weights
from tgcm_tf.models.joint.network import JointPointer
from tgcm_tf.ordering.judges.partner import mixed_belonging, mixed_scores
from tgcm_tf.text.preprocessor import Features, Preprocessor
from tgcm_tf.training.examples import read_examples

# The weights that a model has for training and for calibration, and that a `Partner` has not.
_NOT_IN_A_PARTNER = "NeighbourLoss/", "temperature"


@keras.saving.register_keras_serializable("tgcm_tf")
class EnsemblePointer(JointPointer):
    """A `JointPointer` with a frozen partner, as the preset `careful` is. `from_pointers` makes one.

    `fit` trains the first pointer alone. Validation, or `calibrate`, fits the partner's mixing weights.

    Args:
        preprocessor, backbone, settings: As for `JointPointer`.
        partner: The second pointer.

    >>> from tgcm_tf.text import WordPiecePreprocessor
    >>> pieces, bert = WordPiecePreprocessor(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "tea"]), layers.Bert(5, 1, 2, 8, 16)
    >>> pointer = JointPointer(pieces, bert, width=8, heads=2, depth=1)
    >>> EnsemblePointer.from_pointers(pointer, pointer).partner.trainable
    False
    """

    def __init__(
        self,
        preprocessor: Preprocessor,
        backbone: layers.Bert,
        partner: Partner,
        name: str | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(preprocessor, backbone, name or "ensemble", **settings)
        self.partner = partner

    @classmethod
    def from_pointers(cls, pointer: JointPointer, partner: JointPointer) -> "EnsemblePointer":
        """Returns copies of two joint pointers as one model. They count equally until it is calibrated."""
        for each in pointer, partner:
            if type(each) is not JointPointer or not each.has_stock_parts():
                raise InputError(f"An ensemble needs two plain JointPointers, not a {type(each).__name__}.")
        if partner.settings.running_positions:
            raise InputError("The partner cannot have running positions. Give that pointer first.")
        parts = {name: partner.get_config()[name] for name in ("preprocessor", "backbone")}
        frozen = keras.saving.serialize_keras_object(Partner.from_config(parts | asdict(partner.settings)))
        model = cls.from_config(pointer.get_config() | {"name": None, "partner": frozen})
        copy_weights(pointer, model)
        copy_weights(partner, model.partner, skip=_NOT_IN_A_PARTNER)
        return model

    def first_pointer(self) -> JointPointer:
        """Returns a copy of the first pointer alone. Its temperature is the ensemble's until it is calibrated."""
        config = {name: value for name, value in self.get_config().items() if name != "partner"}
        pointer = JointPointer.from_config(config | {"name": None})
        copy_weights(self, pointer, skip=("partner/",))
        return pointer

    def _calibrate(self, x: Any, batch_size: int | None = None) -> Evaluation:
        from tgcm_tf.models.ensemble.calibration import PARTNER  # `onnx` is slow to import
        from tgcm_tf.models.mixing import fit_mixing_weights

        return fit_mixing_weights(self, self.partner, PARTNER, read_examples(x, "validation data"), batch_size)

    def onnx_writer(self) -> GraphWriter | None:
        if type(self) is not EnsemblePointer:
            return None
        from tgcm_tf.models.export.onnx_joint import ensemble_graph

        return ensemble_graph

    def features(self, sentences: tf.RaggedTensor, judged: bool = True) -> Features:
        features = super().features(sentences)
        if judged:
            features["partner_ids"] = self.partner.preprocessor.features(sentences)["token_ids"]
        return features

    def resources(self) -> list[Any]:
        return super().resources() + self.partner.preprocessor.resources()

    def encode(self, features: Features) -> Memory:
        memory = super().encode(features)
        if "partner_ids" in features:
            memory["partner"] = other = self.partner.encode({"token_ids": features["partner_ids"]})
            if "belonging" in memory and "belonging" in other:
                weights = self.partner.belonging_weights
                memory["belonging"] = mixed_belonging(memory["belonging"], other["belonging"], weights)
        return memory

    def decode_step(
        self, memory: Memory, state: State, previous: tf.Tensor, placed: tf.Tensor
    ) -> tuple[tf.Tensor, State]:
        scores, state = super().decode_step(memory, state, previous, placed)
        if "partner" not in memory:
            return scores, state
        others, _ = self.partner.decode_step(memory["partner"], state, previous, placed)
        count = tf.math.count_nonzero(memory["sentence_mask"], axis=1, dtype=tf.float32)[:, None, None]
        own, others = tf.cast(scores, tf.float32), tf.cast(others, tf.float32)
        return tf.cast(mixed_scores(own, others, count, self.partner.order_weights, keras.ops), scores.dtype), state

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "partner": keras.saving.serialize_keras_object(self.partner)}
