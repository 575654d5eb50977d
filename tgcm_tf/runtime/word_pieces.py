"""Sentences to BERT's word pieces, with the ids that `text.WordPiecePreprocessor` gives in the graph."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

from tgcm_tf.core.paragraphs import as_line
from tgcm_tf.core.tokens import PADDING_ID, PLAIN_QUOTES, TokenLimit

_QUOTES = {ord(fancy): plain for kind, plain in PLAIN_QUOTES.items() for fancy in kind}
_LONGEST_WORD = 100  # bytes; the graph reads a longer one as unknown
# BERT makes a word of each of these, and of each punctuation mark.
_IDEOGRAPH = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ceaf]")
_NOT_PLAIN = re.compile("[^a-zA-Z0-9 ]")


class WordPieceTokenizer:
    """Gives each sentence as `[CLS]`, its word pieces and `[SEP]`. Its arguments are `WordPiecePreprocessor`'s.

    Text is cleaned here, since the library's BERT normaliser has older Unicode tables and no final sigma.

    >>> tokenizer = WordPieceTokenizer(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "cafe", "##s", "!"])
    >>> tokenizer.token_names(tokenizer.token_ids("Cafés shut!"))
    ['[CLS]', 'cafe', '##s', '[UNK]', '!', '[SEP]']
    """

    def __init__(
        self,
        vocabulary: Sequence[str],
        lowercase: bool = True,
        max_tokens: int = 128,
        paragraph_tokens: int | None = None,
        read_ends: bool = False,
    ) -> None:
        self.vocabulary, self.lowercase = list(vocabulary), lowercase
        self._limit = TokenLimit(max_tokens, paragraph_tokens, read_ends)
        ids = {piece: index for index, piece in enumerate(vocabulary)}
        self._start, self._end = ids["[CLS]"], ids["[SEP]"]
        tokenizer: Any = Tokenizer(models.WordPiece(ids, unk_token="[UNK]", max_input_chars_per_word=_LONGEST_WORD))
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        # Before 1.0, which Transformers still asks for, a tokenizer encodes without being compiled.
        self._encode = (tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer).encode

    def token_ids(self, sentence: str) -> list[int]:
        """All of a sentence's ids, however many."""
        text = as_line(unicodedata.normalize("NFKC", sentence).translate(_QUOTES))
        text = _each_character(_visible, text)
        if self.lowercase:
            text = _each_character(_unaccented, unicodedata.normalize("NFD", text.lower()))
        words = _each_character(_set_apart, text).split()
        # The library counts a word's characters, and the graph its bytes.
        words = [word if len(word.encode()) <= _LONGEST_WORD else "x" * (_LONGEST_WORD + 1) for word in words]
        return [self._start, *self._encode(" ".join(words)).ids, self._end]

    def read(self, sentences: Sequence[str]) -> tuple[np.ndarray, bool]:
        """A paragraph's ids as the network takes them, `int64[n, tokens]`, and whether a sentence was shortened."""
        rows, limit = list(map(self.token_ids, sentences)), self._limit.of(len(sentences), np)
        longest, last = max(map(len, rows)), self._limit.at_end(limit) + 1  # with the closing mark
        padded = np.full((len(rows), min(longest, limit + 2)), PADDING_ID, np.int64)
        for row, ids in zip(padded, rows, strict=True):
            kept = ids[:-last][: limit + 2 - last] + ids[-last:]
            row[: len(kept)] = kept
        return padded, bool(longest > limit + 2)

    def count_tokens(self, paragraphs: Sequence[list[str]]) -> tuple[np.ndarray, np.ndarray]:
        """Each sentence's number of tokens, and how many of them the model would read at most."""
        counts = np.array(list(map(len, paragraphs)))
        tokens = [len(self.token_ids(sentence)) - 2 for sentences in paragraphs for sentence in sentences]
        return np.array(tokens), np.repeat(self._limit.of(counts, np), counts)

    def token_names(self, ids: Iterable[int]) -> list[str]:
        """What the ids stand for, to show to people."""
        return [self.vocabulary[index] for index in ids]

    def describe_limit(self) -> str:
        """How much the model reads, in words."""
        return self._limit.describe()


def _each_character(change: Callable[[str], str], text: str) -> str:
    return _NOT_PLAIN.sub(lambda match: change(match[0]), text)


def _visible(character: str) -> str:
    return "" if character == "\ufffd" or unicodedata.category(character) in ("Cc", "Cf", "Co") else character


def _unaccented(character: str) -> str:
    return "" if unicodedata.category(character) == "Mn" else character


def _set_apart(character: str) -> str:
    punctuation = character.isascii() or unicodedata.category(character).startswith("P")
    return f" {character} " if punctuation or _IDEOGRAPH.match(character) else character
