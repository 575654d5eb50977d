"""The base of the ONNX engine's tokenizers, which cleans text as the graph does and applies the token limits."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import tokenizers

from tgcm_tf.core.paragraphs import as_line
from tgcm_tf.core.tokens import PADDING_ID, PLAIN_QUOTES, TokenLimit

_QUOTES = {ord(fancy): plain for kind, plain in PLAIN_QUOTES.items() for fancy in kind}
_NOT_PLAIN = re.compile("[^a-zA-Z0-9 ]")


class Tokenizer:
    """Gives each sentence as its pieces between two marks. Subclasses supply `token_ids` and `token_names`."""

    def __init__(self, max_tokens: int = 128, paragraph_tokens: int | None = None, read_ends: bool = False) -> None:
        self._limit = TokenLimit(max_tokens, paragraph_tokens, read_ends)

    def token_ids(self, sentence: str) -> list[int]:
        """All of a sentence's ids, however many."""
        raise NotImplementedError

    def token_names(self, ids: Iterable[int]) -> list[str]:
        """The text of each token, for display."""
        raise NotImplementedError

    def read(self, sentences: Sequence[str]) -> tuple[np.ndarray, bool]:
        """A paragraph's ids as the network takes them, `int64[n, tokens]`, and whether a sentence was shortened."""
        rows, limit = list(map(self.token_ids, sentences)), self._limit.of(len(sentences), np)
        longest, last = max(map(len, rows)), self._limit.at_end(limit) + 1  # with the closing mark
        padded = np.full((len(rows), min(longest, limit + 2)), PADDING_ID, np.int64)
        for row, ids in zip(padded, rows, strict=True):
            kept = ids[:-last][: limit + 2 - last] + ids[-last:]
            row[: len(kept)] = np.maximum(kept, 1)  # as `Preprocessor.token_ids` explains
        return padded, bool(longest > limit + 2)

    def count_tokens(self, paragraphs: Sequence[list[str]]) -> tuple[np.ndarray, np.ndarray]:
        """Each sentence's number of tokens, and how many of them the model would read at most."""
        counts = np.array(list(map(len, paragraphs)))
        tokens = [len(self.token_ids(sentence)) - 2 for sentences in paragraphs for sentence in sentences]
        return np.array(tokens), np.repeat(self._limit.of(counts, np), counts)

    def describe_limit(self) -> str:
        """A description of the token limit, for messages."""
        return self._limit.describe()


def plain(sentence: str) -> str:
    """The sentence as `text.sentences.split_lines` leaves it."""
    return as_line(unicodedata.normalize("NFKC", sentence).translate(_QUOTES))


def cleaned(sentence: str, lowercase: bool = False, strip_accents: bool = False) -> str:
    """The sentence as `text.sentences.cleaned` then leaves it.

    The tokenizer libraries' own normalisers have older Unicode tables, and no final sigma.
    """
    text = each_character(_visible, plain(sentence))
    text = text.lower() if lowercase else text
    return each_character(_unaccented, unicodedata.normalize("NFD", text)) if strip_accents else text


def uncased(sentence: str) -> str:
    """The sentence as `text.sentences.split_lines` and `uncased` leave it."""
    text = unicodedata.normalize("NFKD", re.sub("``|''", '"', plain(sentence))).replace("\0", "")
    return each_character(lambda each: "" if unicodedata.category(each)[0] == "M" else each, text).lower()


def word_encoder(model: Any) -> Callable[[Iterable[str]], list[int]]:
    """From words to ids, by one of the `tokenizers` library's models."""
    tokenizer: Any = tokenizers.Tokenizer(model)
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    # Before 1.0, which Transformers still asks for, a tokenizer encodes without being compiled.
    encode = (tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer).encode
    return lambda words: list(encode(" ".join(words)).ids)


def each_character(change: Callable[[str], str], text: str) -> str:
    """Replaces each character that is no ASCII letter, digit or space."""
    return _NOT_PLAIN.sub(lambda match: change(match[0]), text)


def _visible(character: str) -> str:
    return "" if character == "\ufffd" or unicodedata.category(character) in ("Cc", "Cf", "Co") else character


def _unaccented(character: str) -> str:
    return "" if unicodedata.category(character) == "Mn" else character
