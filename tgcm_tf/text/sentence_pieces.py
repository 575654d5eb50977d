"""Sentences to ALBERT's pieces."""

import base64
from collections.abc import Iterable
from typing import Any

import keras
import tensorflow as tf
import tensorflow_text as tf_text

from tgcm_tf.runtime.sentence_pieces import SentencePieceTokenizer
from tgcm_tf.text.preprocessor import Preprocessor
from tgcm_tf.text.sentences import cleaned


@keras.saving.register_keras_serializable("tgcm_tf")
class SentencePiecePreprocessor(Preprocessor):
    """A `Preprocessor` that gives each sentence, in lower case, as `[CLS]`, its pieces and `[SEP]`.

    Args:
        pieces: A SentencePiece model, in base 64.
        max_tokens, paragraph_tokens, read_ends: As for `Preprocessor`.
    """

    marks = (1, 1)

    def __init__(self, pieces: str, max_tokens: int = 128, **kwargs: Any) -> None:
        super().__init__(max_tokens, **kwargs)
        self.pieces = pieces
        self._outside_the_graph = SentencePieceTokenizer(pieces)
        self._tokenizer = tf_text.SentencepieceTokenizer(base64.b64decode(pieces))

    def token_ids(self, sentences: tf.Tensor) -> tf.RaggedTensor:
        ids = self._tokenizer.tokenize(cleaned(sentences, lowercase=True))
        start, end = (tf.fill([ids.nrows(), 1], mark) for mark in self._outside_the_graph.marks)
        return tf.concat([start, ids, end], axis=1)

    def token_names(self, ids: Iterable[int]) -> list[str]:
        return self._outside_the_graph.token_names(ids)

    def resources(self) -> list[Any]:
        return [self._tokenizer]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "pieces": self.pieces}
