"""A document's source text, with its encoding and line endings, so that it can be written back byte for byte."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import zip_longest

from tgcm_tf.corpus.text.lines import BOM, Line
from tgcm_tf.errors import InputError

LARGEST_DOCUMENT = 10_000_000  # characters

_LINE_END = re.compile(r"\r\n?|\n")


class Source:
    """The text of a file.

    Attributes:
        text: The text without a byte-order mark, and with `\\n` for every line end.
        lines: The lines of `text`.
        written: The text with its own byte-order mark and line ends.
    """

    def __init__(self, name: str, written: str, encoding: str = "utf-8") -> None:
        self.name, self.written, self.encoding = name, written, encoding
        self._bom, self._ends = BOM * written.startswith(BOM), _LINE_END.findall(written)
        self.lines = _LINE_END.split(written.removeprefix(BOM))
        self.text = "\n".join(self.lines)

    @cached_property
    def starts(self) -> list[int]:
        """Where each line starts in `written`."""
        return [len(self._bom), *(end.end() for end in _LINE_END.finditer(self.written))]

    def encode(self, lines: list[str]) -> bytes:
        """As many lines as the file has, with its encoding, byte-order mark and line ends."""
        text = "".join(line + end for line, end in zip_longest(lines, self._ends, fillvalue=""))
        return (self._bom + text).encode(self.encoding)


def read_source(pieces: Iterable[Line], name: str, encoding: str) -> Source:
    """A whole document. It is refused if it is too large, or if any line is not text."""
    parts, size = [], 0
    for piece in pieces:
        if piece.unreadable:
            raise InputError(f"{piece.where}: {piece.problem}")
        if (size := size + len(piece.raw)) > LARGEST_DOCUMENT:
            raise InputError(f"{name}: a document is over {LARGEST_DOCUMENT:,} characters. Split it.")
        parts.append(piece.written)
    return Source(name, "".join(parts), encoding)
