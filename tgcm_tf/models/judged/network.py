"""The judged pointer: a joint pointer that asks ALBERT about the pairs of sentences that it is unsure of."""

from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from tgcm_tf import layers
from tgcm_tf.core.checks import check_whole_number
from tgcm_tf.core.files import StrPath
from tgcm_tf.decoding import Memory, State
from tgcm_tf.errors import InputError
from tgcm_tf.metrics import Evaluation
from tgcm_tf.models.backbones import load_albert
from tgcm_tf.models.ensemble.network import EnsemblePointer
from tgcm_tf.models.export.onnx_file import GraphWriter
from tgcm_tf.models.export.weights import copy_weights
from tgcm_tf.models.forks import claim_tensorflow
from tgcm_tf.models.joint.network import JointPointer
from tgcm_tf.ordering.judges.verdicts import belonging_with, order_table, unsure_pairs
from tgcm_tf.text.preprocessor import Features, Preprocessor
from tgcm_tf.training.examples import read_examples, spool_examples

ALBERT = "hf://albert/albert-base-v2"
DEFAULT_PAIRS = 4000


@keras.saving.register_keras_serializable("tgcm_tf")
class JudgedPointer(JointPointer):
    """A `JointPointer` with a judge of sentence pairs. `from_pointer` makes one.

    `fit` trains the judge's head and then the pointer. Validation, or `calibrate`, fits their mixing weights.

    Args:
        preprocessor, backbone, settings: As for `JointPointer`.
        judge: The layer that reads pairs.

    >>> from tgcm_tf.text import WordPiecePreprocessor
    >>> pieces, bert = WordPiecePreprocessor(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "tea"]), layers.Bert(5, 1, 2, 8, 16)
    >>> judge = layers.AlbertJudge(pieces, layers.Albert(5, 1, 2, 8, 16, embedding=4))
    >>> model = JudgedPointer(pieces, bert, judge, width=8, heads=2, depth=1)
    >>> model.fit_judge(train)  # doctest: +SKIP
    >>> model.calibrate(valid)  # doctest: +SKIP
    """

    def __init__(
        self,
        preprocessor: Preprocessor,
        backbone: layers.Bert,
        judge: layers.AlbertJudge,
        name: str | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(preprocessor, backbone, name or "judged", **settings)
        self.judge = judge

    @classmethod
    def from_pointer(cls, pointer: JointPointer, judge: StrPath | layers.AlbertJudge = ALBERT) -> "JudgedPointer":
        """Returns a copy of a joint pointer with a judge.

        Args:
            judge: Another model's judge, which is copied, or an ALBERT, named as a backbone is. A new judge counts
                for nothing until `fit_judge` and `calibrate`.
        """
        if not isinstance(pointer, JointPointer) or isinstance(pointer, EnsemblePointer):
            raise InputError(f"A judge needs a JointPointer, not a {type(pointer).__name__}.")
        if not isinstance(judge, layers.AlbertJudge):
            judge = layers.AlbertJudge(*load_albert(judge), name="judge")
        config = pointer.get_config() | {"name": None, "judge": keras.saving.serialize_keras_object(judge)}
        model = cls.from_config(config)
        copy_weights(pointer, model, skip=("judge/",))
        model.judge.set_weights(judge.get_weights())
        return model

    @classmethod
    def from_backbone(
        cls, backbone: StrPath, *, seed: int | None = None, judge: StrPath = ALBERT, **settings: Any
    ) -> "JudgedPointer":
        """Returns `JointPointer.from_backbone` with a `judge`, which is as for `from_pointer`."""
        return cls.from_pointer(JointPointer.from_backbone(backbone, seed=seed, **settings), judge)

    def fit_judge(self, x: Any, *, pairs: int = DEFAULT_PAIRS, seed: int = 0) -> None:
        """Fits the judge's head to up to this many `pairs` of the paragraphs' sentences. Nothing else changes."""
        from tgcm_tf.models.judged.fitting import fit_head  # `onnx` is slow to import

        claim_tensorflow()
        check_whole_number("pairs", pairs)
        check_whole_number("seed", seed, least=0)
        fit_head(self, spool_examples(x), pairs, seed)

    def _learn_from(self, train: Sequence[list[str]], seed: int) -> None:
        super()._learn_from(train, seed)
        self.fit_judge(train, seed=seed)

    def _calibrate(self, x: Any, batch_size: int | None = None) -> Evaluation:
        from tgcm_tf.models.judged.calibration import JUDGE
        from tgcm_tf.models.mixing import fit_mixing_weights

        return fit_mixing_weights(self, self.judge, JUDGE, read_examples(x, "validation data"), batch_size)

    def onnx_writer(self) -> GraphWriter | None:
        if (type(self), type(self.judge)) != (JudgedPointer, layers.AlbertJudge) or not self.has_stock_parts():
            return None
        from tgcm_tf.models.export.onnx_judge import judged_graph

        return judged_graph

    def features(self, sentences: tf.RaggedTensor, judged: bool = True) -> Features:
        features = super().features(sentences)
        return features | {"judge_ids": self.judge.pieces.features(sentences)["token_ids"]} if judged else features

    def resources(self) -> list[Any]:
        return super().resources() + self.judge.pieces.resources()

    def encode(self, features: Features) -> Memory:
        memory, judge = super().encode(features), self.judge
        if "judge_ids" not in features:
            return memory
        before, real = (tf.cast(memory[name], tf.float32) for name in ("before", "sentence_mask"))
        asked = unsure_pairs(before, real, judge.partners, judge.sure, keras.ops)
        verdicts = judge(features["judge_ids"], asked)
        memory["judged"] = order_table(before, verdicts, asked, judge.order_weights, keras.ops)
        if self.belonging:
            memory["belonging"] = belonging_with(
                memory["belonging"], verdicts, asked, judge.belonging_weights, keras.ops
            )
        return memory

    def decode_step(
        self, memory: Memory, state: State, previous: tf.Tensor, placed: tf.Tensor
    ) -> tuple[tf.Tensor, State]:
        scores, state = super().decode_step(memory, state, previous, placed)
        if "judged" not in memory:
            return scores, state
        history = tf.concat([tf.cast(~placed, tf.float32), tf.one_hot(previous, tf.shape(placed)[-1])], axis=-1)
        return scores + tf.cast(tf.matmul(history, memory["judged"]), scores.dtype), state

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "judge": keras.saving.serialize_keras_object(self.judge)}
