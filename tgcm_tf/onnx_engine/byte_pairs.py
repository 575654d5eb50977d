"""RoBERTa's byte-level BPE tokenizer, with the same ids as `text.BytePairPreprocessor`."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import tokenizers

from tgcm_tf.core.tokens import shown_id
from tgcm_tf.errors import InputError
from tgcm_tf.onnx_engine.tokenizer import Tokenizer, each_character, plain, word_encoder

LONGEST_WORD = 256  # bytes; a longer word is split there, which bounds the graph's merge loop

# GPT-2 names a byte by its own character where that is printable, and otherwise by the next one from U+0100.
_UNPRINTABLE = [byte for byte in range(256) if not chr(byte).isprintable() or chr(byte) == " "]
BYTE_NAMES = [chr(256 + _UNPRINTABLE.index(byte) if byte in _UNPRINTABLE else byte) for byte in range(256)]

# GPT-2's pre-tokenizer. `tokenizers` 1.0 has no byte-level one, and could not split long words by their bytes.
_WORD = re.compile(r"'s|'t|'re|'ve|'m|'ll|'d| ?[a-zA-Z]+| ?[0-9]+| ?[^ a-zA-Z0-9]+| ")


class BytePairTokenizer(Tokenizer):
    """A byte-level BPE tokenizer, with the arguments of `BytePairPreprocessor`.

    Attributes:
        marks: The ids of `<s>` and `</s>`.

    >>> tokenizer = BytePairTokenizer("\\n".join(["<s>", "<pad>", "</s>", "ab", *BYTE_NAMES]), "a b")
    >>> tokenizer.token_names(tokenizer.token_ids("abc"))
    ['<s>', 'ab', 'c', '</s>']
    """

    def __init__(self, vocabulary: str, merges: str, **limit: Any) -> None:
        super().__init__(**limit)
        self._names = vocabulary.split("\n")
        ids = {piece: index for index, piece in enumerate(self._names)}
        if self._names[:2] != ["<s>", "<pad>"] or not {"</s>", *BYTE_NAMES} <= ids.keys():
            raise InputError(
                "The vocabulary must begin with <s> and <pad>, and hold </s> and every byte, as RoBERTa's."
            )
        self.marks = ids["<s>"], ids["</s>"]
        pairs = [(left, right) for left, right in map(str.split, merges.split("\n"))]
        self._encode = word_encoder(tokenizers.models.BPE(ids, pairs))

    def token_ids(self, sentence: str) -> list[int]:
        text = plain(sentence)
        words = (text[found.start() : found.end()].encode() for found in _WORD.finditer(each_character(_kind, text)))
        cut = (word[start : start + LONGEST_WORD] for word in words for start in range(0, len(word), LONGEST_WORD))
        return [
            self.marks[0],
            *self._encode(word.decode("latin-1").translate(BYTE_NAMES) for word in cut),
            self.marks[1],
        ]

    def token_names(self, ids: Iterable[int]) -> list[str]:
        return [self._names[shown_id(index, self.marks[0])] for index in ids]


def _kind(character: str) -> str:
    """Maps any letter to `x` and any number to `0`, since `re` has no Unicode classes for those."""
    return {"L": "x", "N": "0"}.get(unicodedata.category(character)[0], character)
