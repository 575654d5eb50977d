"""Farahnak and Kosseim, "Using Conditional Sentence Representation in Pointer Networks for Sentence Ordering"."""

from dataclasses import asdict
from typing import Any

import keras
import tensorflow as tf

from tgcm_tf import layers
from tgcm_tf.core.checks import check_known
from tgcm_tf.core.files import StrPath
from tgcm_tf.core.tokens import PADDING_ID
from tgcm_tf.decoding import Memory, State
from tgcm_tf.layers.teacher import MaskPlaced, TeacherForcing, previous_picks
from tgcm_tf.models.backbone_model import BackboneModel
from tgcm_tf.models.conditional.settings import RECIPES, ConditionalSettings
from tgcm_tf.text.preprocessor import Features, Preprocessor

_FUSION_LAYERS = {"add": layers.AdditiveGate, "cat": layers.Concatenation}


@keras.saving.register_keras_serializable("tgcm_tf")
class ConditionalPointer(BackboneModel):
    """BERT, a set encoder and an LSTM pointer that rereads the candidates at each step. `from_backbone` makes one.

    Args:
        preprocessor: Holds the word pieces.
        backbone: The BERT that reads them.
        settings: Fields of `ConditionalSettings`.

    >>> from tgcm_tf.text import WordPiecePreprocessor
    >>> pieces, bert = WordPiecePreprocessor(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "tea"]), layers.Bert(5, 1, 2, 8, 16)
    >>> model = ConditionalPointer(pieces, bert, fusion="cat", width=8, heads=2, depth=1, lstm_width=8)
    >>> model.fit(train, validation_data=valid, epochs=3)  # doctest: +SKIP
    """

    settings: ConditionalSettings

    def __init__(
        self, preprocessor: Preprocessor, backbone: layers.Bert, name: str | None = None, **settings: Any
    ) -> None:
        self.settings = chosen = ConditionalSettings(**settings)
        attention = chosen.width, chosen.heads, chosen.attention_dropout

        # Layers
        self.word_encoder = layers.WordEncoder(backbone, chosen.width, chosen.word_dropout, name="word_encoder")
        self.sentence_pooling = layers.AttentionPooling(*attention, name="sentence_pooling")
        self.set_encoder = layers.SetEncoder(chosen.depth, chosen.heads, chosen.attention_dropout, name="set_encoder")
        self.paragraph_pooling = layers.AttentionPooling(*attention, name="paragraph_pooling")
        self.lstm = layers.PointerLSTM(chosen.lstm_width, name="pointer_lstm")
        if self._is_conditional:
            self.conditional = layers.ConditionalModule(*attention, name="conditional_module")
        if chosen.fusion in _FUSION_LAYERS:
            self.fusion = _FUSION_LAYERS[chosen.fusion](name="fusion")
        self.pointer = layers.FeedForwardPointer(chosen.width, chosen.pointer, chosen.pointer_dropout, name="pointer")

        # Graph
        token_ids = keras.Input((None, None), dtype="int32", name="token_ids")  # [batch, n, tokens]
        order = keras.Input((None,), dtype="int32", name="order")  # [batch, steps]
        read = self._read(token_ids)
        previous, placed = TeacherForcing(name="teacher_forcing")(order)
        queries = self.lstm(read["paragraph"], read["sentences"], previous)  # [batch, steps, lstm_width]
        candidates = read["sentences"]  # [batch, n, width]
        if self._is_conditional:
            conditional = self.conditional(queries, read["words"], read["word_mask"])
            candidates = self._fuse(conditional, candidates)  # [batch, steps, n, width]
        logits = MaskPlaced(name="logits")(self.pointer(queries, candidates), placed, read["sentence_mask"])
        name = name or f"conditional_{chosen.fusion}"
        super().__init__(preprocessor, {"token_ids": token_ids, "order": order}, logits, name=name)

    @classmethod
    def from_backbone(
        cls,
        backbone: StrPath,
        fusion: str = ConditionalSettings.fusion,
        *,
        recipe: str | None = None,
        seed: int | None = None,
        **settings: Any,
    ) -> "ConditionalPointer":
        """Returns an untrained network on a pretrained BERT.

        Args:
            backbone: A KerasHub preset's name, an `hf://` name or a folder.
            fusion: The variant: `add`, `cat`, `only` or `baseline`.
            recipe: Named settings: `nips`, `nsf`, `sind` or `roc` from the paper's Table II, or the shorter
                `cpu` (for MiniLM) or `cpu-bert` (for BERT-base).
            seed: Passed to `keras.utils.set_random_seed`, to fix the initial weights and dropout.
            settings: Other fields of `ConditionalSettings`. They override the recipe.
        """
        check_known("recipe", [recipe] if recipe else [], RECIPES)
        check_known("setting", settings, asdict(ConditionalSettings()))
        chosen = ConditionalSettings(**{**RECIPES.get(recipe or "", {}), **settings, "fusion": fusion})
        return cls._on_backbone(backbone, chosen, seed)

    @property
    def backbone(self) -> layers.Bert:
        return self.word_encoder.backbone

    @property
    def _is_conditional(self) -> bool:
        return self.settings.fusion != "baseline"

    def _read(self, token_ids: Any) -> Memory:
        """Eq. 3-5, on symbolic or real tensors."""
        word_mask = keras.ops.not_equal(token_ids, PADDING_ID)
        sentence_mask = keras.ops.any(word_mask, axis=-1)
        words = self.word_encoder(token_ids, word_mask)  # [batch, n, tokens, width]
        sentences = self.set_encoder(self.sentence_pooling(words, word_mask), sentence_mask)  # [batch, n, width]
        return {
            "words": words,
            "word_mask": word_mask,
            "sentences": sentences,
            "sentence_mask": sentence_mask,
            "paragraph": self.paragraph_pooling(sentences, sentence_mask),  # [batch, width]
        }

    def _fuse(self, conditional: Any, sentences: Any) -> Any:
        """Eq. 8, 9 or 10."""
        return conditional if self.settings.fusion == "only" else self.fusion(conditional, sentences)

    def encode(self, features: Features) -> Memory:
        memory = self._read(features["token_ids"])
        if self._is_conditional:
            memory["keys_and_values"] = self.conditional.project(memory["words"])
        return memory

    def initial_state(self, memory: Memory) -> State:
        return self.lstm.initial_state(memory["paragraph"])

    def decode_step(
        self, memory: Memory, state: State, previous: tf.Tensor, placed: tf.Tensor
    ) -> tuple[tf.Tensor, State]:
        candidates = memory["sentences"]
        queries, state = self.lstm.step(state, candidates, previous)  # [batch, hypotheses, lstm_width]
        if self._is_conditional:
            conditional, _ = self.conditional.condition(queries, memory["keys_and_values"], memory["word_mask"])
            candidates = self._fuse(conditional, candidates)
        return self.pointer(queries, candidates), state

    def vector_outputs(self) -> dict[str, keras.KerasTensor]:
        return {"sentences": self.set_encoder.output, "paragraph": self.paragraph_pooling.output}

    def inspect(self, features: Features, memory: Memory, order: tf.Tensor) -> dict[str, tf.Tensor]:
        seen = {"encoder_attention": self.sentence_pooling.pool(memory["words"], memory["word_mask"])[1]}
        if self._is_conditional:
            queries = self.lstm(memory["paragraph"], memory["sentences"], previous_picks(order))
            conditional, weights = self.conditional.condition(queries, memory["keys_and_values"], memory["word_mask"])
            picked = tf.one_hot(order, tf.shape(order)[1], dtype=weights.dtype)  # [batch, steps, n]
            seen["conditional_attention"] = tf.reduce_sum(picked[..., None, None] * weights, axis=1)
            if self.settings.fusion == "add":
                seen["gates"] = self.fusion.gate(conditional, memory["sentences"])
        return seen
