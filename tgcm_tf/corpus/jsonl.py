"""JSON Lines: a paragraph a line, as `{"sentences": [...]}`, `{"text": "..."}` or a bare list."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from tgcm_tf.corpus.lines import Line
from tgcm_tf.corpus.paragraphs import Record
from tgcm_tf.corpus.sentences import split_sentences
from tgcm_tf.errors import InputError


def parse_line(line: Line) -> Any:
    """The line's JSON value."""
    try:
        return json.loads(line.text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too deep or too long")
        raise InputError(f"{line.where}: not valid JSON ({cause}). Expected a whole record a line.") from None


def read_jsonl(lines: Iterable[Line]) -> Iterator[Record]:
    """Yields a record for each line that is not blank."""
    return (_record(parse_line(line), line.where) for line in lines if line.text)


def _record(value: Any, where: str) -> Record:
    match value:
        case list():
            return Record(value, where)
        case {"sentences": list() as sentences}:
            return Record(sentences, where, value.get("id"))
        case {"sentences": _}:
            raise InputError(f'{where}: "sentences" must be a list of strings. Prose goes under "text".')
        case {"text": str() as text}:
            return Record(split_sentences(text), where, value.get("id"))
    raise InputError(f'{where}: expected {{"sentences": [...]}}, {{"text": "..."}} or a list of sentences.')
