"""The SentencePiece preprocessor, for ALBERT and XLM-R."""

import base64
from collections.abc import Iterable
from typing import Any

import keras
import tensorflow as tf
import tensorflow_text as tf_text

from tgcm_tf.onnx_engine.sentence_pieces import SentencePieceTokenizer
from tgcm_tf.text.preprocessor import Preprocessor
from tgcm_tf.text.sentences import uncased


@keras.saving.register_keras_serializable("tgcm_tf")
class SentencePiecePreprocessor(Preprocessor):
    """A `Preprocessor` that gives each sentence as `[CLS]`, its pieces and `[SEP]`, or between `<s>` and `</s>`.

    Args:
        pieces: A SentencePiece model, in base 64.
        lowercase: Whether to lower the case and drop accents, as ALBERT expects.
        max_tokens, paragraph_tokens, read_ends: As for `Preprocessor`.

    >>> pieces = base64.b64encode(Path("spiece.model").read_bytes()).decode()  # doctest: +SKIP
    >>> SentencePiecePreprocessor(pieces)(["First.\\nSecond."])["token_ids"]  # doctest: +SKIP
    """

    marks = (1, 1)

    def __init__(self, pieces: str, max_tokens: int = 128, lowercase: bool = True, **kwargs: Any) -> None:
        super().__init__(max_tokens, **kwargs)
        self.pieces, self.lowercase = pieces, lowercase
        self._python_tokenizer = SentencePieceTokenizer(pieces)
        self._tokenizer = tf_text.SentencepieceTokenizer(base64.b64decode(pieces))

    def token_ids(self, sentences: tf.Tensor) -> tf.RaggedTensor:
        ids = self._tokenizer.tokenize(uncased(sentences) if self.lowercase else sentences)
        start, end = (tf.fill([ids.nrows(), 1], mark) for mark in self._python_tokenizer.marks)
        return tf.concat([start, ids, end], axis=1)

    def token_names(self, ids: Iterable[int]) -> list[str]:
        return self._python_tokenizer.token_names(ids)

    def resources(self) -> list[Any]:
        return [self._tokenizer]

    def tokenizer_arguments(self) -> dict[str, Any]:
        return {**super().tokenizer_arguments(), "pieces": self.pieces, "lowercase": self.lowercase}
