"""A file or standard input as numbered lines of text, never holding more than a paragraph's worth."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

from tgcm_tf.corpus.paragraphs import MAX_BYTES, too_large
from tgcm_tf.errors import InputError
from tgcm_tf.files import StrPath

STANDARD_INPUT = "-"
GZIP_MAGIC = b"\x1f\x8b"

# JSON may spend six characters on a byte of text, so the exact limit is checked after parsing.
_LONGEST_LINE = 7 * MAX_BYTES


class Line(NamedTuple):
    """A line without the white space round it, and its place as `file, line N`."""

    text: str
    where: str


def source_name(path: StrPath) -> str:
    """What messages call the source."""
    return "standard input" if path == STANDARD_INPUT else str(path)


def read_lines(path: StrPath) -> Iterator[Line]:
    """Yields the lines of a UTF-8 file, gzipped or not. The path `-` is standard input."""
    name = source_name(path)
    try:
        with ExitStack() as stack:
            raw: Any = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(open(path, "rb"))
            if raw.peek(2)[:2] == GZIP_MAGIC:
                raw = stack.enter_context(gzip.open(raw))
            text = io.TextIOWrapper(raw, encoding="utf-8-sig", errors="surrogateescape")
            stack.callback(text.detach)  # or collecting it would close standard input
            for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1):
                yield _checked(line, f"{name}, line {number}")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}.") from error


def _checked(line: str, where: str) -> Line:
    if len(line) >= _LONGEST_LINE:
        raise too_large(where)
    try:
        line.encode()
    except UnicodeEncodeError:
        raise InputError(f"{where}: not UTF-8 text. Save the file as UTF-8.") from None
    if "\0" in line:
        raise InputError(f"{where}: has NUL bytes, so it is binary or UTF-16. Save the file as UTF-8 text.")
    return Line(line.strip(), where)
