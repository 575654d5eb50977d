"""Sentences to BERT's word pieces, with the ids that `text.WordPiecePreprocessor` gives in the graph."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import tokenizers

from tgcm_tf.onnx_engine.tokenizer import Tokenizer, cleaned, each_character, word_encoder

_LONGEST_WORD = 100  # bytes; the graph reads a longer one as unknown
# BERT makes a word of each of these, and of each punctuation mark.
_IDEOGRAPH = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ceaf]")


class WordPieceTokenizer(Tokenizer):
    """A `Tokenizer` whose arguments are `WordPiecePreprocessor`'s.

    >>> tokenizer = WordPieceTokenizer(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "cafe", "##s", "!"])
    >>> tokenizer.token_names(tokenizer.token_ids("Cafés shut!"))
    ['[CLS]', 'cafe', '##s', '[UNK]', '!', '[SEP]']
    """

    def __init__(
        self, vocabulary: Sequence[str], lowercase: bool = True, strip_accents: bool | None = None, **limit: Any
    ) -> None:
        super().__init__(**limit)
        self.vocabulary, self.lowercase = list(vocabulary), lowercase
        self.strip_accents = lowercase if strip_accents is None else strip_accents
        ids = {piece: index for index, piece in enumerate(vocabulary)}
        self._start, self._end = ids["[CLS]"], ids["[SEP]"]
        pieces = tokenizers.models.WordPiece(ids, unk_token="[UNK]", max_input_chars_per_word=_LONGEST_WORD)
        self._encode = word_encoder(pieces)

    def token_ids(self, sentence: str) -> list[int]:
        words = each_character(_set_apart, cleaned(sentence, self.lowercase, self.strip_accents)).split()
        # The library counts a word's characters, and the graph its bytes.
        words = [word if len(word.encode()) <= _LONGEST_WORD else "x" * (_LONGEST_WORD + 1) for word in words]
        return [self._start, *self._encode(words), self._end]

    def token_names(self, ids: Iterable[int]) -> list[str]:
        return [self.vocabulary[index] for index in ids]


def _set_apart(character: str) -> str:
    punctuation = character.isascii() or unicodedata.category(character).startswith("P")
    return f" {character} " if punctuation or _IDEOGRAPH.match(character) else character
