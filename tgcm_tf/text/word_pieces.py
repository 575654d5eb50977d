"""The WordPiece preprocessor, for BERT."""

from collections.abc import Iterable, Sequence
from typing import Any

import keras
import tensorflow as tf
import tensorflow_text as tf_text

from tgcm_tf.core.tokens import PADDING_ID
from tgcm_tf.errors import InputError
from tgcm_tf.text.preprocessor import Preprocessor
from tgcm_tf.text.sentences import cleaned


@keras.saving.register_keras_serializable("tgcm_tf")
class WordPiecePreprocessor(Preprocessor):
    """A `Preprocessor` that gives each sentence as `[CLS]`, its word pieces and `[SEP]`.

    Args:
        vocabulary: BERT's pieces in the order of their ids, with `[PAD]` first.
        lowercase: Whether to lower the case, as uncased BERTs expect.
        max_tokens: How many pieces of a sentence the model reads, besides `[CLS]` and `[SEP]`.
        paragraph_tokens: If given, a token budget that a paragraph's sentences share equally, with at least 32 each.
        read_ends: Whether a longer sentence keeps its end as well as its start.
        strip_accents: Whether to drop accents. By default, the same as `lowercase`.

    >>> preprocessor = WordPiecePreprocessor(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "cafe", "##s"])
    >>> preprocessor(["Cafés shut"])["token_ids"].numpy().tolist()
    [[[2, 4, 5, 1, 3]]]
    """

    marks = (1, 1)

    def __init__(
        self,
        vocabulary: Sequence[str],
        lowercase: bool = True,
        max_tokens: int = 128,
        paragraph_tokens: int | None = None,
        read_ends: bool = False,
        strip_accents: bool | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(max_tokens, paragraph_tokens, read_ends, **kwargs)
        pieces = list(vocabulary)
        if not {"[CLS]", "[SEP]", "[UNK]"} <= set(pieces) or pieces[PADDING_ID] != "[PAD]":
            raise InputError("The vocabulary must begin with [PAD] and hold [CLS], [SEP] and [UNK], as BERT's does.")
        # One string, since Keras would walk a list piece by piece whenever it tracks or saves the layer.
        self._pieces = "\n".join(pieces)
        self._start, self._end = pieces.index("[CLS]"), pieces.index("[SEP]")
        self.lowercase, self.strip_accents = lowercase, lowercase if strip_accents is None else strip_accents
        self._tokenizer = tf_text.FastWordpieceTokenizer(pieces, token_out_type=tf.int32)

    @property
    def vocabulary(self) -> list[str]:
        """The pieces, in the order of their ids."""
        return self._pieces.split("\n")

    def token_names(self, ids: Iterable[int]) -> list[str]:
        names = self.vocabulary
        return [names[index] for index in ids]

    def token_ids(self, sentences: tf.Tensor) -> tf.RaggedTensor:
        ids = self._tokenizer.tokenize(cleaned(sentences, self.lowercase, self.strip_accents))
        start, end = (tf.fill([ids.nrows(), 1], mark) for mark in (self._start, self._end))
        return tf.concat([start, ids, end], axis=1)

    def tokenizer_arguments(self) -> dict[str, Any]:
        cleaning = {"lowercase": self.lowercase, "strip_accents": self.strip_accents}
        return {**super().tokenizer_arguments(), "vocabulary": self.vocabulary, **cleaning}

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "vocabulary": self._pieces}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> "WordPiecePreprocessor":
        return cls(**{**config, "vocabulary": config["vocabulary"].split("\n")})
