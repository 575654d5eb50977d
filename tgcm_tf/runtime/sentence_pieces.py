"""Sentences to ALBERT's pieces, with the ids that `text.SentencePiecePreprocessor` gives in the graph."""

import base64
from collections.abc import Iterable

import sentencepiece

from tgcm_tf.core.tokens import TokenLimit
from tgcm_tf.runtime.tokenizer import Tokenizer, cleaned


class SentencePieceTokenizer(Tokenizer):
    """A `Tokenizer` whose arguments are `SentencePiecePreprocessor`'s.

    Attributes:
        marks: The ids of `[CLS]` and `[SEP]`.
    """

    def __init__(
        self, pieces: str, max_tokens: int = 128, paragraph_tokens: int | None = None, read_ends: bool = False
    ) -> None:
        self._limit = TokenLimit(max_tokens, paragraph_tokens, read_ends)
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=base64.b64decode(pieces))
        self.marks = self._pieces.piece_to_id("[CLS]"), self._pieces.piece_to_id("[SEP]")

    def token_ids(self, sentence: str) -> list[int]:
        return [self.marks[0], *self._pieces.encode(cleaned(sentence, lowercase=True)), self.marks[1]]

    def token_names(self, ids: Iterable[int]) -> list[str]:
        return [self._pieces.id_to_piece(int(index)) for index in ids]
