"""Answers as plain dictionaries, which `--json` prints and the HTTP server sends."""

from dataclasses import replace
from typing import Any

from tgcm_tf.core.paragraphs import check_pins
from tgcm_tf.core.results import Insertion, OddOne, Ordering, Score
from tgcm_tf.core.search import Search
from tgcm_tf.corpus import Record

Answer = dict[str, Any]


def about(record: Record) -> Answer:
    """The fields of an answer that come from the file: its id, number, options and instruction."""
    said = {"id": record.id, "number": record.number, "options": record.options or None}
    said["instruction"] = record.instruction or None
    return {name: value for name, value in said.items() if value is not None}


def pinned(record: Record, first: int | None, last: int | None, search: Search) -> Record:
    """The record with a caller's pins in place of those of its labels, if the search can order it."""
    first, last = record.first if first is None else first, record.last if last is None else last
    check_pins(first, last, len(record.sentences), record.where)
    search.check_size(len(record.sentences), record.where)
    return replace(record, first=first, last=last)


def describe_order(record: Record, result: Ordering) -> Answer:
    others = [describe_order(record, other) for other in result.alternatives]
    return {**result.to_dict(), **_as_written(record, result.order), "alternatives": others}


def describe_score(record: Record, score: Score, order: list[int] | None = None) -> Answer:
    return {**score.to_dict(), **_as_written(record, order or list(range(len(score.steps))))}


def describe_insertion(record: Record, result: Insertion) -> Answer:
    sentences = list(record.written or record.sentences)
    sentences.insert(result.position, result.sentences[result.position])
    return {**result.to_dict(), "sentences": sentences}


def describe_odd(record: Record, result: OddOne) -> Answer:
    answer = {**result.to_dict(), **_as_written(record, result.order)}
    answer["sentence"] = (record.written or record.sentences)[result.odd]
    return {**answer, "label": record.labels[result.odd]} if record.labels else answer


def one_line(sentence: str) -> str:
    """The sentence with its line breaks as spaces, and otherwise as it came."""
    return " ".join(sentence.splitlines())


def show_sentences(answer: Answer) -> str:
    """A sentence a line, and then any labels."""
    labels = [" ".join(answer["labels"])] if "labels" in answer else []
    return "\n".join([*map(one_line, answer["sentences"]), *labels])


def under_instruction(record: Record, text: str) -> str:
    """An answer as it is printed, below its question's instruction if that had one."""
    return "\n".join(filter(None, [one_line(record.instruction), text]))


def _as_written(record: Record, order: list[int]) -> Answer:
    """The sentences in this order with their labels back on, and those labels alone if there are any."""
    sentences = {"sentences": [(record.written or record.sentences)[index] for index in order]}
    return {**sentences, "labels": [record.labels[index] for index in order]} if record.labels else sentences
