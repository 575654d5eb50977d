"""Paragraphs in JSON and JSON Lines: `{"sentences": [...]}`, `{"text": "..."}`, a bare list, or SIND's annotations."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from tgcm_tf.core.errors import InputError
from tgcm_tf.corpus.columns import by_name
from tgcm_tf.corpus.grouping import SentenceRow, group_rows
from tgcm_tf.corpus.json_values import Value, parse, stream_values
from tgcm_tf.corpus.lines import Line
from tgcm_tf.corpus.plain import read_each_line, within_limit
from tgcm_tf.corpus.records import Item, Record, attempt
from tgcm_tf.corpus.sentences import split_sentences

_SIND = "annotations"
# The keys under which an outer object may hold its records.
COLLECTIONS = (_SIND, "paragraphs", "data", "records", "items", "rows", "examples", "documents", "stories")


def read_jsonl(lines: Iterable[Line]) -> Iterator[Item]:
    """A record for each line that is not blank."""
    return read_each_line(lines, lambda text, where: _record(parse(text, where), where))


def read_json(pieces: Iterable[Line]) -> Iterator[Item]:
    """Records however they are spaced: one after another, in a list, or in a list under one of `COLLECTIONS`."""
    for sind, values in groupby(stream_values(pieces, COLLECTIONS), lambda value: value.key == _SIND):
        if sind:
            yield from group_rows(map(_annotation, values))
        else:
            yield from (attempt(_record, value.value, value.where) for value in values)


def _record(value: Any, where: str) -> Record:
    match value:
        case list():
            return Record(value, where)
        case {"sentences": list() as sentences} | {"text": list() as sentences}:
            return Record(sentences, where, _id(value.get("id"), where))
        case {"sentences": _}:
            raise InputError(f'{where}: "sentences" must be a list of strings. Prose goes under "text".')
        case {"text": str() as text}:
            return Record(split_sentences(within_limit(text, where)), where, _id(value.get("id"), where))
        case dict() if (columns := by_name(list(value))) and columns.sentences:
            cells = list(value.values())
            sentences = [cells[index] for index in columns.sentences if cells[index] not in (None, "")]
            return Record(sentences, where, None if columns.id is None else _id(cells[columns.id], where))
    raise InputError(f'{where}: expected {{"sentences": [...]}}, {{"text": "..."}} or a list of sentences.')


def _id(value: Any, where: str) -> Any:
    if isinstance(value, list | dict):
        raise InputError(f'{where}: "id" must be a string or a number.')
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _annotation(annotation: Value) -> SentenceRow:
    match annotation.value:
        case [
            {
                "story_id": str() | int() as story,
                "worker_arranged_photo_order": int() as place,
                "original_text": str() as text,
            }
        ]:
            return SentenceRow(story, text.strip(), annotation.where, place)
    wanted = "story_id, worker_arranged_photo_order and original_text"
    raise InputError(f"{annotation.where}: expected one of SIND's annotations, with {wanted}.")
