"""A file or standard input as numbered lines of text, never holding more than a paragraph's worth."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

from tgcm_tf.core.errors import InputError
from tgcm_tf.core.files import StrPath
from tgcm_tf.core.paragraphs import MAX_BYTES, TOO_LARGE

STANDARD_INPUT = "-"
GZIP_MAGIC = b"\x1f\x8b"

# JSON may spend six characters on a byte of text, so the exact limit is checked after parsing.
LONGEST_LINE = 7 * MAX_BYTES

_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = {
    b"PK\x03\x04": "an Excel, Word or zip file",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF file",
}
# What other encodings and binary files look like when read as Windows-1252.
_NOT_WESTERN = re.compile(r"[\x00-\x08\x0e-\x19\ufffd]|[À-ÿ]{4}|[a-z][À-ÖØ-ÞŽŠŸ][a-z ]")
_INVISIBLE = "\ufeff\u200b\x1a"  # a byte-order mark where files were joined, a zero-width space, DOS's end of file


class UnreadableFile(InputError):
    """The file itself has failed, so no more of it will come and no record can be skipped to."""


class Line(NamedTuple):
    """A line as it was written, with its end. If it cannot be used, `problem` says why."""

    raw: str
    source: str
    number: int
    problem: str = ""

    @property
    def where(self) -> str:
        """Its place, as `file, line N`."""
        return f"{self.source}, line {self.number}"

    @property
    def blank(self) -> bool:
        """Whether it has nothing to see."""
        return not (self.problem or self.text)

    @property
    def text(self) -> str:
        """The line without the white space round it. Raises an `InputError` if it has a problem."""
        if self.problem:
            raise InputError(f"{self.where}: {self.problem}")
        return self.raw.strip().strip(_INVISIBLE).strip()


def source_name(path: StrPath) -> str:
    """What messages call the source."""
    return "standard input" if path == STANDARD_INPUT else str(path)


def read_lines(path: StrPath) -> Iterator[Line]:
    """Yields the lines of a text file, gzipped or not. The path `-` is standard input."""
    return whole_lines(read_pieces(path))


def whole_lines(pieces: Iterable[Line]) -> Iterator[Line]:
    """Keeps the first piece of each line, which for an over-long one has a problem."""
    number = 0
    for piece in pieces:
        if piece.number != number:
            number = piece.number
            yield piece


def read_pieces(path: StrPath) -> Iterator[Line]:
    """A file's lines, with an over-long one in several pieces whose problem is `TOO_LARGE`."""
    name = source_name(path)
    try:
        with ExitStack() as stack:
            raw: Any = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(open(path, "rb"))
            if raw.peek(2)[:2] == GZIP_MAGIC:
                raw = stack.enter_context(gzip.open(raw))
            text = io.TextIOWrapper(raw, _encoding(raw.peek(64)[:64], name), errors="surrogateescape")
            # Or collecting it would close standard input. If this reader is abandoned, the file may be collected first.
            stack.callback(lambda: text.closed or text.detach())
            yield from _numbered(iter(lambda: text.readline(LONGEST_LINE), ""), name)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise UnreadableFile(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def _encoding(head: bytes, name: str) -> str:
    for magic, kind in _NOT_TEXT.items():
        if head.startswith(magic):
            raise InputError(f"{name}: is {kind}. Save it as text or CSV.")
    for mark, encoding in _ENCODINGS.items():
        if head.startswith(mark):
            return encoding
    for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if 4 * high.count(0) > 3 * len(high) and 0 not in low:  # without a mark, and mostly in Latin letters
            return encoding
    return "utf-8-sig"


def _numbered(pieces: Iterable[str], name: str) -> Iterator[Line]:
    number, first_kind = 1, None
    for piece in pieces:
        problem = "has NUL bytes, so it is not text." if "\0" in piece else ""
        if not problem and not piece.isascii():
            piece, kind = _decoded(piece)
            first_kind = first_kind or kind
            if not kind:
                problem = "is not UTF-8, UTF-16 or Windows-1252 text. Save the file as UTF-8."
            elif kind != first_kind:
                problem = f"is not {first_kind} text, as the lines before it are. Save the whole file as UTF-8."
        yield Line(piece, name, number, problem or (TOO_LARGE if len(piece) >= LONGEST_LINE else ""))
        number += piece.endswith("\n")


def _decoded(piece: str) -> tuple[str, str | None]:
    """The text and the name of its encoding, given that bytes which are not UTF-8 have become surrogates."""
    if not re.search(r"[\ud800-\udfff]", piece):
        return piece, "UTF-8"
    western = piece.encode(errors="surrogateescape").decode("cp1252", "replace")
    part_utf8 = re.search(r"[^\x00-\x7f\ud800-\udfff]", piece) and re.search("[ÂÃ][^\x00-\x7f]|â€", western)
    return western, None if part_utf8 or _NOT_WESTERN.search(western) else "Windows-1252"
