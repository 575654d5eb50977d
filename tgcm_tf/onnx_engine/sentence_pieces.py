"""Sentences to SentencePiece's pieces, with the ids that `text.SentencePiecePreprocessor` gives in the graph."""

import base64
from collections.abc import Iterable
from typing import Any

import sentencepiece

from tgcm_tf.core.tokens import shown_id
from tgcm_tf.errors import InputError
from tgcm_tf.onnx_engine.tokenizer import Tokenizer, plain, uncased


class SentencePieceTokenizer(Tokenizer):
    """A `Tokenizer` whose arguments are `SentencePiecePreprocessor`'s.

    Attributes:
        marks: The ids of `[CLS]` and `[SEP]`, or of `<s>` and `</s>`.
    """

    def __init__(self, pieces: str, lowercase: bool = True, **limit: Any) -> None:
        super().__init__(**limit)
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=base64.b64decode(pieces))
        self._clean = uncased if lowercase else plain
        names = ("<s>", "</s>") if self._pieces.id_to_piece(0) == "<s>" else ("[CLS]", "[SEP]")
        self.marks = [self._pieces.piece_to_id(name) for name in names]
        padding = self._pieces.id_to_piece(int(self.marks[0] == 0))
        if self._pieces.unk_id() in self.marks or padding != "<pad>":
            raise InputError("The pieces must have ALBERT's marks and <pad> first, or begin with <s> and <pad>.")

    def token_ids(self, sentence: str) -> list[int]:
        return [self.marks[0], *self._pieces.encode(self._clean(sentence)), self.marks[1]]

    def token_names(self, ids: Iterable[int]) -> list[str]:
        return [self._pieces.id_to_piece(shown_id(index, self.marks[0])) for index in ids]
