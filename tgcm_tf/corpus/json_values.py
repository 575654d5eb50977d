"""JSON text to values. A list of records is read a record at a time, so its size does not matter."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from tgcm_tf.core.errors import InputError
from tgcm_tf.core.paragraphs import TOO_LARGE, too_large
from tgcm_tf.corpus.lines import LONGEST_LINE, Line

_SPACE = re.compile(r"[\s\ufeff\x1a]*")
_LIST_OF_RECORDS = re.compile(r"\[\s*[\[{]")
_READ_AHEAD = 1 << 16


class Value(NamedTuple):
    """A value, its place, and the key of the outer object's list that it stands in, if any."""

    value: Any
    where: str
    key: str | None = None


def _lower_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key.strip().lower() for key, _ in pairs]
    if any(keys.count(key) > 1 for key in ("sentences", "text")):
        raise ValueError("a key is repeated")
    return dict(zip(keys, (value for _, value in pairs), strict=True))


_DECODER = json.JSONDecoder(object_pairs_hook=_lower_keys, strict=False)


def parse(text: str, where: str) -> Any:
    """The value of one whole line, with its keys in lower case."""
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{where}: not valid JSON ({_cause(error)}). Expected a whole record a line.") from None


def stream_values(pieces: Iterable[Line], collections: Collection[str]) -> Iterator[Value]:
    """Yields each outer value, or its records where it is a list of them or has one under a key of `collections`."""
    text = _Text(pieces)
    while opening := text.peek():
        if text.at_records():
            yield from _elements(text, None)
        elif opening == "{":
            yield from _members(text, collections)
        else:
            yield Value(where=text.where(), value=text.value())


def _elements(text: "_Text", key: str | None) -> Iterator[Value]:
    text.take("[")
    while True:
        yield Value(where=text.where(), value=text.value(), key=key)
        if text.take(",]") == "]":
            return


def _members(text: "_Text", collections: Collection[str]) -> Iterator[Value]:
    pairs: list[tuple[str, Any]] = []
    where, collected = text.where(), False
    text.take("{")
    while text.peek() != "}":
        if not isinstance(key := text.value(), str) or len(pairs) > _READ_AHEAD:
            raise InputError(f"{text.where()}: expected a record, or a list of them.")
        text.take(":")
        if not text.at_records() or key.lower() in ("sentences", "text", "id"):
            pairs.append((key, text.value()))
        elif key.lower() in collections:
            collected = True
            yield from _elements(text, key.lower())
        else:
            sum(1 for _ in _elements(text, key))  # such as SIND's images
        if text.peek() != "}":
            text.take(",")
    text.take("}")
    if not collected:
        try:
            members = _lower_keys(pairs)
        except ValueError as error:
            raise InputError(f"{where}: not valid JSON ({error}).") from None
        yield Value(members, where)


class _Text:
    """A window that slides over the file."""

    def __init__(self, pieces: Iterable[Line]) -> None:
        self._pieces = iter(pieces)
        self._buffer, self._at, self._source, self._line = "", 0, "", 0

    def where(self) -> str:
        """The place of the next character that is not a space."""
        self.peek()
        return f"{self._source}, line {self._line}"

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            self._move(_SPACE.match(self._buffer, self._at).end())  # type: ignore[union-attr]
            if len(self._buffer) - self._at >= _READ_AHEAD // 2 or not self._extend(_READ_AHEAD):
                return self._buffer[self._at : self._at + 1]

    def at_records(self) -> bool:
        return bool(self.peek() and _LIST_OF_RECORDS.match(self._buffer, self._at))

    def take(self, expected: str) -> str:
        found = self.peek()
        if not found or found not in expected:
            raise InputError(f"{self.where()}: not valid JSON (expecting {' or '.join(map(repr, expected))}).")
        self._move(self._at + 1)
        return found

    def value(self) -> Any:
        where = self.where()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except (ValueError, RecursionError) as error:
                held, position = len(self._buffer) - self._at, getattr(error, "pos", self._at)
                line = self._line + self._buffer.count("\n", self._at, position)
                cut_off = "Unterminated" in str(error) or position > len(self._buffer) - 16
                if cut_off and held > LONGEST_LINE:
                    raise too_large(where) from None
                if not (cut_off and self._extend(held)):
                    raise InputError(f"{self._source}, line {line}: not valid JSON ({_cause(error)}).") from None
            else:
                self._move(end)
                return value

    def _move(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._at, position)
        self._at = position

    def _extend(self, size: int) -> bool:
        """Reads about this many more characters, and says whether there were any."""
        added = []
        while size >= 0 and (piece := next(self._pieces, None)):
            if piece.problem not in ("", TOO_LARGE):
                raise InputError(f"{piece.where}: {piece.problem}")
            self._source, self._line = piece.source, self._line or piece.number
            added.append(piece.raw)
            size -= len(piece.raw)
        if added:
            self._buffer, self._at = "".join([self._buffer[self._at :], *added]), 0
        return bool(added)


def _cause(error: Exception) -> str:
    return "nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", str(error)[:60])
