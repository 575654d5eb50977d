"""The front door for files: picks a reader and checks what it yields."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tgcm_tf.core.caller import warn
from tgcm_tf.core.checks import check_known
from tgcm_tf.core.errors import InputError
from tgcm_tf.core.files import StrPath
from tgcm_tf.core.paragraphs import MAX_BYTES, check_paragraph, is_frame
from tgcm_tf.corpus import benchmarks, plain
from tgcm_tf.corpus.binary import is_binary, read_binary
from tgcm_tf.corpus.cells import choose_delimiter, read_rows
from tgcm_tf.corpus.choices import Choices, Columns
from tgcm_tf.corpus.documents import read_html, whole_text
from tgcm_tf.corpus.folders import SPLITS, read_split
from tgcm_tf.corpus.guessing import SHEET, guess_format, guess_json
from tgcm_tf.corpus.json_records import read_json, read_jsonl
from tgcm_tf.corpus.labels import hide_labels
from tgcm_tf.corpus.lines import STANDARD_INPUT, Line, Text, opened, read_pieces, source_name, whole_lines
from tgcm_tf.corpus.questions import read_questions
from tgcm_tf.corpus.records import Item, NoText, Record, attempt
from tgcm_tf.corpus.sheets import read_frame
from tgcm_tf.corpus.tables import read_grid

Reader = Callable[[Iterable[Line]], Iterator[Item]]
Guess = Callable[[list[Line], bool], str]

_PLAIN: dict[str, Reader] = {
    "lines": plain.read_sentence_lines,
    "prose": plain.read_prose,
    "paragraphs": plain.read_paragraph_lines,
    "double-spaced": plain.read_double_spaced,
    "labelled": read_questions,
}
_BENCHMARKS: dict[str, Reader] = {
    "eos": benchmarks.read_eos,
    "arxiv": benchmarks.read_arxiv,
    "nsf": benchmarks.read_award,
}
_TABLES = "json", "csv", "tsv", "jsonl"
FORMATS = (*_PLAIN, *_TABLES, *_BENCHMARKS, "markdown", "html")

_SAMPLE_LINES = 400
_FRAME = "the data frame"


def read_paragraphs(
    path: Any,
    format: str | None = None,
    *,
    split: str | None = None,
    skip_invalid: bool = False,
    encoding: str | None = None,
    text_column: Columns = None,
    id_column: Columns = None,
    position_column: str | int | None = None,
) -> list[list[str]]:
    """Reads a file as lists of sentences, in the order written and without exam labels, bullets or markup.

    Args:
        path: A file, gzipped or not, `-` for standard input, a benchmark's folder, or a `DataFrame`.
        format: One of `FORMATS`. By default it is told from the file's name and first lines.
        split: Which part of a benchmark: `train`, `valid` or `test`.
        skip_invalid: Whether to warn of each bad paragraph and go on.
        encoding: A text file's. By default it is told from the bytes.
        text_column: A table's column of text, by name or counting from 1, or several that hold a sentence each.
        id_column: The column or columns that name a row's paragraph, or `"none"`.
        position_column: The column that gives a row's place in its paragraph.

    Raises:
        InputError: The file cannot be read, or a paragraph is invalid. It names the file and line.
    """
    choices = Choices(format, encoding, text_column, id_column, position_column)._asdict()
    return [record.sentences for record in read_records(path, split=split, skip_invalid=skip_invalid, **choices)]


def read_records(
    path: Any,
    format: str | None = None,
    *,
    split: str | None = None,
    skip_invalid: bool = False,
    check: Callable[[Record], object] | None = None,
    **choices: Any,
) -> Iterator[Record]:
    """Streams the paragraphs of `read_paragraphs`, with its arguments, each with its place, id and labels.

    A record for which `check` raises an `InputError` is invalid too. If it returns a record, that one is yielded.
    """
    found = False
    for item in read_items(path, Choices(format, **choices), split):
        item = item if isinstance(item, InputError) else attempt(checked, item, check)
        if isinstance(item, Record):
            found = True
            yield item
        elif skip_invalid:
            warn(f"Skipped {item}")
        else:
            raise item
    if not found:
        source = _FRAME if is_frame(path) else source_name(path)
        raise InputError(f"{source}: there are no paragraphs{f' in the {split} split' if split else ''}.")


def read_items(path: Any, choices: Choices, split: str | None = None, guess: Guess = guess_format) -> Iterator[Item]:
    """What the reader yields, before any check: records of any length with their labels still on, and refusals."""
    if not (is_frame(path) or isinstance(path, str | os.PathLike | Text)):
        raise InputError(f"Expected a file's path, got {type(path).__name__}.")
    check_known("format", [] if choices.format is None else [choices.format], FORMATS)
    check_known("split", [] if split is None else [split], SPLITS)
    if isinstance(path, Text):
        file: Any = io.BufferedReader(io.BytesIO(path.text.encode(errors="surrogatepass")))
        return _read_text(file, path.name, choices._replace(encoding="utf-8"), guess)
    return read_frame(path, _FRAME, choices) if is_frame(path) else _read_source(path, choices, split, guess)


def as_paragraphs(data: Any) -> Any:
    """A data frame's paragraphs, and anything else as it is."""
    return (record.sentences for record in read_records(data)) if is_frame(data) else data


def as_paragraph(data: Any) -> Any:
    """A data frame's one paragraph, and anything else as it is."""
    first, *others = islice(as_paragraphs(data), 2) if is_frame(data) else [data]
    if others:
        raise InputError("The data frame holds several paragraphs. Give it to a method for many, such as order_many.")
    return first


def read_running_text(path: StrPath, encoding: str | None = None) -> Iterator[str]:
    """Streams a file's text for word vectors, to which sentence boundaries and limits do not matter."""
    name, choices = source_name(path), Choices()
    with opened(path) as file:
        if is_binary(file.peek()):
            items = read_binary(file, name, choices)
        else:
            sample, pieces = _sampled(read_pieces(file, name, encoding), name)
            if not (format := guess_json(sample)):
                yield from (line.text for line in whole_lines(pieces) if not line.blank)
                return
            items = _read_as(format, sample, pieces, choices)
        for item in items:
            if isinstance(item, InputError):
                raise item
            if not all(isinstance(sentence, str) for sentence in item.sentences):
                raise InputError(f"{item.where}: every sentence must be a string.")
            yield " ".join(item.sentences)


def _read_source(path: StrPath, choices: Choices, split: str | None, guess: Guess) -> Iterator[Item]:
    def read_file(path: StrPath) -> Iterator[Item]:
        with opened(path) as file:
            if is_binary(file.peek()):
                yield from read_binary(file, source_name(path), choices)
            else:
                yield from _read_text(file, source_name(path), choices, guess)

    try:
        whole_file = not split and (path == STANDARD_INPUT or not os.path.isdir(path))
        yield from read_file(path) if whole_file else read_split(Path(path), split, read_file, choices.encoding)
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot be read: {error.strerror}.") from error


def _read_text(file: io.BufferedReader, name: str, choices: Choices, guess: Guess) -> Iterator[Item]:
    sample, pieces = _sampled(read_pieces(file, name, choices.encoding), name)
    yield from _read_as(choices.format or guess(sample, choices.has_columns), sample, pieces, choices)


def _read_as(format: str, sample: list[Line], pieces: Iterator[Line], choices: Choices) -> Iterator[Item]:
    source, lines = sample[0].source, whole_lines(pieces)
    if choices.has_columns and format not in _TABLES:
        raise InputError(f"{source}: is read as {format}, which has no columns to name.")
    if format == "markdown":
        from tgcm_tf.corpus.markdown import read_markdown  # slow to import

        return read_markdown(whole_text(pieces), source)
    if format == "html":
        return read_html(whole_text(pieces), source)
    if format == SHEET:
        return read_questions(plain.with_every_line_end(lines), quietly=True)
    if format in _PLAIN:
        return _PLAIN[format](plain.with_every_line_end(lines))
    if format in _BENCHMARKS:
        return _BENCHMARKS[format](lines)
    if "json" in format:
        return read_json(pieces, source, choices) if format == "json" else read_jsonl(lines, source, choices)
    return read_grid(read_rows(lines, "\t" if format == "tsv" else choose_delimiter(sample)), source, choices)


def _sampled(pieces: Iterator[Line], name: str) -> tuple[list[Line], Iterator[Line]]:
    """The first lines, from the first that is not blank, and all the pieces from there."""
    size = 0
    sample: list[Line] = []
    for piece in pieces:
        if sample or not piece.blank:
            sample.append(piece)
            size += len(piece.raw)
        if len(sample) >= _SAMPLE_LINES or size > MAX_BYTES:
            break
    if not sample:
        raise NoText(f"{name}: there is no text.")
    unreadable = [line for line in sample if line.unreadable]
    if 2 * sum(len(line.raw) for line in unreadable) > size:  # then the rest is not text either
        raise InputError(f"{unreadable[0].where}: {unreadable[0].problem}")
    return sample, chain(sample, pieces)


def checked(record: Record, check: Callable[[Record], object] | None = None) -> Record:
    """The record with its labels hidden, unless it is past a limit or `check` refuses it."""
    check_paragraph(record.sentences, record.where)
    record = hide_labels(record)
    changed = check(record) if check else None
    return changed if isinstance(changed, Record) else record
