"""Decoding a file or standard input into numbered lines, with bounded memory."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, NamedTuple

from tgcm_tf.core.caller import warn
from tgcm_tf.core.files import StrPath
from tgcm_tf.core.paragraphs import MAX_BYTES, TOO_LARGE
from tgcm_tf.corpus.places import Place
from tgcm_tf.errors import InputError

STANDARD_INPUT = "-"
GZIP_MAGIC = b"\x1f\x8b"
BOM = "\ufeff"

# JSON may spend six characters on a byte of text, so the exact limit is checked after parsing.
LONGEST_LINE = 7 * MAX_BYTES

_HEAD = 1 << 24  # the bytes from which the encoding is told
_INVISIBLE = "\ufeff\u200b\x1a"  # a byte-order mark where files were joined, a zero-width space, DOS's end of file
_UNDECODED = re.compile("[\udc80-\udcff]")


class UnreadableFile(InputError):
    """The file itself has failed, so no more of it will come and no record can be skipped to."""


class Text(NamedTuple):
    """Text in memory, or a file's bytes, to be read as a file of this name would be."""

    text: str | bytes
    name: str = "text"


class Line(NamedTuple):
    """A line of a file.

    Attributes:
        raw: Its text, with `\\n` as its end.
        problem: Why it cannot be used, if it cannot.
        written: Its text with the file's own line end and byte-order mark.
    """

    raw: str
    source: str
    number: int
    problem: str = ""
    written: str = ""

    @property
    def where(self) -> Place:
        """Its place, as `file, line N`."""
        return Place(self.source, "line", self.number)

    @property
    def blank(self) -> bool:
        """Whether it has nothing to see."""
        return not (self.problem or self.text)

    @property
    def unreadable(self) -> bool:
        """Whether its problem is with its bytes, and not only with its length."""
        return self.problem not in ("", TOO_LARGE)

    @property
    def text(self) -> str:
        """The line without the white space round it. Raises an `InputError` if it has a problem."""
        if self.problem:
            raise InputError(f"{self.where}: {self.problem}")
        return trimmed(self.raw)


def trimmed(text: str) -> str:
    """The text without what cannot be seen at its ends."""
    return text.strip().strip(_INVISIBLE).strip()


def source_name(path: StrPath | Text) -> str:
    """The source's name in messages."""
    if isinstance(path, Text):
        return path.name
    return "standard input" if path == STANDARD_INPUT else str(path)


@contextmanager
def opened(path: StrPath) -> Iterator[io.BufferedReader]:
    """A file's bytes, gunzipped if need be. The path `-` is standard input."""
    try:
        with ExitStack() as stack:
            if path == STANDARD_INPUT and sys.stdin is None:
                raise OSError("it is closed")
            given: Any = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(open(path, "rb"))
            file = _borrowed(io.BufferedReader(given.raw, _HEAD), stack)
            if file.peek().startswith(GZIP_MAGIC):
                file = stack.enter_context(io.BufferedReader(gzip.GzipFile(fileobj=file), _HEAD))
            yield file
    except FileNotFoundError as error:
        raise UnreadableFile(f"{path}: no such file or folder.") from error
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise UnreadableFile(f"{source_name(path)}: cannot be read: {cause}.") from error


def _borrowed(wrapper: Any, stack: ExitStack) -> Any:
    """Lets go of the file beneath at the end, or collecting the wrapper would close standard input."""

    @stack.callback
    def let_go() -> None:
        with suppress(ValueError):  # a reader was abandoned, and that file went first
            wrapper.detach()

    return wrapper


def read_lines(path: StrPath, encoding: str | None = None) -> Iterator[Line]:
    """Yields the lines of a text file."""
    with opened(path) as file:
        name = source_name(path)
        yield from whole_lines(read_pieces(file, name, choose_encoding(file.peek(), name, encoding)))


def whole_lines(pieces: Iterable[Line]) -> Iterator[Line]:
    """Keeps the first piece of each line, which for an over-long one has a problem."""
    number = 0
    for piece in pieces:
        if piece.number != number:
            number = piece.number
            yield piece


def read_pieces(file: io.BufferedReader, name: str, encoding: str) -> Iterator[Line]:
    """A file's lines, with an over-long one in several pieces whose problem is `TOO_LARGE`."""
    number = 1
    with ExitStack() as stack:
        text = _borrowed(io.TextIOWrapper(file, encoding, errors="surrogateescape", newline=""), stack)
        for written in iter(lambda: text.readline(LONGEST_LINE), ""):
            problem = TOO_LARGE if len(written) >= LONGEST_LINE else ""
            if "\0" in written:
                problem = "has NUL bytes, so it is not text."
            elif not written.isascii() and _UNDECODED.search(written):
                problem = f"is not {encoding} text. Name the file's encoding with --encoding."
            raw = written.replace("\r\n", "\n").replace("\r", "\n")
            yield Line(raw.removeprefix(BOM) if number == 1 else raw, name, number, problem, written)
            number += raw.endswith("\n")


def choose_encoding(head: bytes, name: str, given: str | None) -> str:
    """The codec for a file that begins so. It is one that keeps the byte-order mark, so that it can be written back."""
    try:
        "".encode(found := given or _detect(head, name))
    except LookupError:
        raise InputError(f"Unknown encoding {given!r}. Give a name such as utf-8 or windows-1250.") from None
    if (codec := codecs.lookup(found).name) in ("utf-16", "utf-32"):
        return f"{codec}-be" if head.startswith(BOM.encode(f"{codec}-be")) else f"{codec}-le"
    return "utf-8" if codec == "utf-8-sig" else found


def _detect(head: bytes, name: str) -> str:
    import chardet  # slow to import

    # Only a page's <meta charset> can tell the ISO encodings from those of Windows.
    era = chardet.EncodingEra.ALL if b"charset=" in head[:1024].lower() else chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(head, encoding_era=era, max_bytes=_HEAD, prefer_superset=True)["encoding"] or "utf-8"
    if head.isascii() and not found.lower().startswith(("utf-16", "utf-32", "iso-2022", "iso2022")):
        return "utf-8"
    if not found.lower().startswith("utf"):
        warn(f"{name}: read as {found}. If its letters come out wrong, name another with --encoding.")
    return found
