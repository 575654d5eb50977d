"""The joint pointer: a BERT reads the whole paragraph at once, and a pointer decodes from pairs of sentences."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import keras
import tensorflow as tf

from tgcm_tf import layers
from tgcm_tf.core.checks import check_known
from tgcm_tf.core.files import StrPath
from tgcm_tf.core.tokens import PADDING_ID
from tgcm_tf.decoding import Memory
from tgcm_tf.layers.teacher import MaskPlaced, TeacherForcing
from tgcm_tf.models.backbone_model import BackboneModel
from tgcm_tf.models.export.onnx_file import GraphWriter
from tgcm_tf.models.joint.losses import BelongingLoss, NeighbourLoss, PrecedenceLoss
from tgcm_tf.models.joint.pointer_layers import PointerLayers
from tgcm_tf.models.joint.settings import JointSettings
from tgcm_tf.ordering.cautions import plainly_not_english
from tgcm_tf.text.preprocessor import Features, Preprocessor


@keras.saving.register_keras_serializable("tgcm_tf")
class JointPointer(PointerLayers, BackboneModel):
    """A joint BERT, a set encoder and a relational pointer. `from_backbone` makes one.

    Args:
        preprocessor: Holds the word pieces.
        backbone: The BERT that reads them.
        settings: Fields of `JointSettings`.

    >>> from tgcm_tf.text import WordPiecePreprocessor
    >>> pieces, bert = WordPiecePreprocessor(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "tea"]), layers.Bert(5, 1, 2, 8, 16)
    >>> model = JointPointer(pieces, bert, width=8, heads=2, depth=1)
    >>> model.fit(train, validation_data=valid, epochs=3)  # doctest: +SKIP
    """

    settings: JointSettings

    def __init__(
        self, preprocessor: Preprocessor, backbone: layers.Bert, name: str | None = None, **settings: Any
    ) -> None:
        self.settings = chosen = JointSettings(**settings)

        self._make_layers(backbone)

        # Graph
        token_ids = keras.Input((None, None), dtype="int32", name="token_ids")  # [batch, n, tokens]
        order = keras.Input((None,), dtype="int32", name="order")  # [batch, steps]
        sentences, pairs, before, sentence_mask = self._read(token_ids)
        if self.belonging:
            belonging = self.belonging(sentences, pairs, sentence_mask)
            sentence_mask = BelongingLoss(name="belonging_loss")(belonging, order, sentence_mask)
        previous, placed = TeacherForcing(name="teacher_forcing")(order)
        before = PrecedenceLoss(float(chosen.pair_loss), name="pair_loss")(before, placed, sentence_mask)
        pairs = NeighbourLoss(float(chosen.neighbour_loss), name="neighbour_loss")(pairs, order, sentence_mask)
        scores = self.pointer(sentences, pairs, before, sentence_mask, previous, placed)  # [batch, steps, n]
        logits = MaskPlaced(name="logits")(scores, placed, sentence_mask)
        super().__init__(preprocessor, {"token_ids": token_ids, "order": order}, logits, name=name or "joint")

    @classmethod
    def from_backbone(cls, backbone: StrPath, *, seed: int | None = None, **settings: Any) -> "JointPointer":
        """Returns an untrained network on a pretrained BERT.

        Args:
            backbone: A KerasHub preset's name, an `hf://` name or a folder.
            seed: Passed to `keras.utils.set_random_seed`, to fix the initial weights and dropout.
            settings: Fields of `JointSettings`.
        """
        check_known("setting", settings, asdict(JointSettings()))
        chosen = JointSettings(**settings)
        reading = {"paragraph_tokens": chosen.paragraph_tokens, "read_ends": chosen.read_ends}
        return cls._on_backbone(backbone, chosen, seed, **reading)

    @property
    def stray_share(self) -> float:
        return self.settings.strays

    @property
    def english(self) -> bool:
        return self.settings.english

    def _learn_from(self, train: Sequence[list[str]], seed: int) -> None:
        sample = [train[index] for index in range(0, len(train), max(1, len(train) // 200))] if self.english else []
        if sum(map(plainly_not_english, sample)) > 0.1 * len(sample):
            self.settings = replace(self.settings, english=False)

    def onnx_writer(self) -> GraphWriter | None:
        # The graph is written from the package's own layers, so it could silently miss what a subclass changes.
        if type(self) is not JointPointer or not self.has_stock_parts():
            return None
        from tgcm_tf.models.export.onnx_joint import joint_graph  # `onnx` is slow to import

        return joint_graph

    def vector_outputs(self) -> dict[str, keras.KerasTensor]:
        return {"sentences": self.set_encoder.output}

    def inspect(self, features: Features, memory: Memory, order: tf.Tensor) -> dict[str, tf.Tensor]:
        token_ids = features["token_ids"]
        return {"encoder_attention": self.encoder.read(token_ids, token_ids != PADDING_ID)[-1]}
