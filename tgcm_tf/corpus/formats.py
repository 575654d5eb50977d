"""The table of input formats, and the dispatch from a path to its reader."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from tgcm_tf.core.checks import check_known
from tgcm_tf.core.files import StrPath
from tgcm_tf.core.paragraphs import MAX_BYTES, is_frame
from tgcm_tf.corpus.benchmarks import files as benchmarks
from tgcm_tf.corpus.benchmarks.folders import SPLITS, read_split
from tgcm_tf.corpus.binary import is_binary, read_binary
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.exams.lists import read_lists
from tgcm_tf.corpus.guessing import SHEET, TEXT, guess_document_format, guess_format, guess_json
from tgcm_tf.corpus.markup.document import Block, Document, Paragraph
from tgcm_tf.corpus.markup.source import Source, read_source
from tgcm_tf.corpus.markup.text import with_ignore_lines
from tgcm_tf.corpus.places import Place
from tgcm_tf.corpus.records import Item, NoText
from tgcm_tf.corpus.tables.cells import choose_delimiter, read_rows
from tgcm_tf.corpus.tables.frames import read_frame
from tgcm_tf.corpus.tables.json_records import read_json, read_jsonl
from tgcm_tf.corpus.tables.rows import read_grid
from tgcm_tf.corpus.text import plain
from tgcm_tf.corpus.text.lines import (
    STANDARD_INPUT,
    Line,
    Text,
    choose_encoding,
    opened,
    read_pieces,
    source_name,
    whole_lines,
)
from tgcm_tf.errors import InputError

Reader = Callable[[Iterable[Line]], Iterator[Item]]
Guess = Callable[[list[Line], bool], str]
Content = Iterator[Item | Document]

FRAME = "the data frame"


_PLAIN: dict[str, Reader] = {
    "lines": plain.read_sentence_lines,
    "prose": plain.read_prose,
    "paragraphs": plain.read_paragraph_lines,
    "double-spaced": plain.read_double_spaced,
    "labelled": read_lists,
}
_BENCHMARKS: dict[str, Reader] = {
    "eos": benchmarks.read_eos,
    "arxiv": benchmarks.read_arxiv,
    "nsf": benchmarks.read_award,
}
_TABLES = "json", "csv", "tsv", "jsonl"
# By module and name in `corpus.markup`, since their parsers are slow to import.
_MARKUP = {
    "markdown": "markdown:MarkdownDocument",
    "html": "html:read_html",
    "rst": "rst:read_rst",
    "latex": "latex:read_latex",
}
_DOCUMENTS = {**_MARKUP, TEXT: "text:read_text", SHEET: "sheet:SheetText"}
FORMATS = (*_PLAIN, *_TABLES, *_BENCHMARKS, *_MARKUP)

_SAMPLE_LINES = 400


def as_items(content: Content) -> Iterator[Item]:
    """A file's unchecked records, of any length and with their labels still on, and its errors."""
    return chain.from_iterable(each.records() if isinstance(each, Document) else [each] for each in content)


def read_document(path: Any, choices: Choices) -> Document:
    """A file of any format as one document. A refusal, even of the whole file, is one of its blocks."""
    items: list[Item] = []
    try:
        for each in read_content(path, choices, guess=guess_document_format, whole=True):
            if isinstance(each, Document):
                return each
            items.append(each)
    except NoText:
        pass
    except InputError as error:
        items.append(error)
    return Document(FRAME if is_frame(path) else source_name(path), _as_blocks(items), "row")


def parse_document(source: Source, format: str) -> Document:
    """The document that a text is in this format. Each record of a table or a list is a paragraph."""
    if format in _DOCUMENTS:
        document = resolve_name(f"tgcm_tf.corpus.markup.{_DOCUMENTS[format]}")(source)
    else:
        lines = (Line(f"{raw}\n", source.name, number) for number, raw in enumerate(source.lines, 1))
        items: list[Item] = []
        try:
            items.extend(_read_as(format, *_sampled(lines, source.name), Choices()))
        except InputError as error:
            items.append(error)
        document = Document(source.name, _as_blocks(items))
    document.source, document.format = source, format
    return document


def _as_blocks(items: list[Item]) -> list[Block]:
    def block(item: Item) -> Block:
        if isinstance(item, InputError):
            return item
        if not all(isinstance(sentence, str) for sentence in item.sentences):
            return InputError(f"{item.where}: every sentence must be a string.")
        line = item.where.number if isinstance(item.where, Place) else 1
        return Paragraph([sentence for sentence in item.sentences if sentence.strip()], line)

    return list(with_ignore_lines(map(block, items)))


def read_content(
    path: Any, choices: Choices, split: str | None = None, guess: Guess = guess_format, whole: bool = False
) -> Content:
    """One `Document` for markup and Word, or for any text that is read `whole`. Otherwise, a stream of items."""
    if not (is_frame(path) or isinstance(path, str | os.PathLike | Text)):
        raise InputError(f"Expected a file's path, got {type(path).__name__}.")
    check_known("format", [] if choices.format is None else [choices.format], FORMATS)
    check_known("split", [] if split is None else [split], SPLITS)
    if isinstance(path, Text):
        content, name = path
        if isinstance(content, str):
            content, choices = content.encode(errors="surrogatepass"), choices._replace(encoding="utf-8")
        file: Any = io.BufferedReader(io.BytesIO(content), max(len(content), 1))
        if isinstance(path.text, bytes) and is_binary(content[:8], name):
            return read_binary(file, name, choices)
        return _read_text(file, name, choices, guess, whole)
    return read_frame(path, FRAME, choices) if is_frame(path) else _read_path(path, choices, split, guess, whole)


def read_running_text(path: StrPath, encoding: str | None = None) -> Iterator[str]:
    """Streams a file's text for word vectors, to which sentence boundaries and limits do not matter."""
    name, choices = source_name(path), Choices()
    with opened(path) as file:
        if is_binary(file.peek(), name):
            items = as_items(read_binary(file, name, choices))
        else:
            sample, pieces = _sampled(read_pieces(file, name, choose_encoding(file.peek(), name, encoding)), name)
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


def _read_path(path: StrPath, choices: Choices, split: str | None, guess: Guess, whole: bool) -> Content:
    def read_file(path: StrPath) -> Content:
        with opened(path) as file:
            if is_binary(file.peek(), name := source_name(path)):
                yield from read_binary(file, name, choices)
            else:
                yield from _read_text(file, name, choices, guess, whole)

    try:
        if not split and (path == STANDARD_INPUT or not os.path.isdir(path)):
            yield from read_file(path)
        else:
            yield from read_split(Path(path), split, lambda file: as_items(read_file(file)), choices.encoding)
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot be read: {error.strerror}.") from error


def _read_text(file: io.BufferedReader, name: str, choices: Choices, guess: Guess, whole: bool) -> Content:
    encoding = choose_encoding(file.peek(), name, choices.encoding)
    sample, pieces = _sampled(read_pieces(file, name, encoding), name)
    format = choices.format or guess(sample, choices.has_columns)
    if choices.has_columns and format not in _TABLES:
        raise InputError(f"{name}: is read as {format}, which has no columns to name.")
    if whole or format in _DOCUMENTS:
        yield parse_document(read_source(pieces, name, encoding), format)
    else:
        yield from _read_as(format, sample, pieces, choices)


def _read_as(format: str, sample: list[Line], pieces: Iterator[Line], choices: Choices) -> Iterator[Item]:
    source, lines = sample[0].source, whole_lines(pieces)
    if format in _PLAIN:
        return _PLAIN[format](plain.with_every_line_end(lines))
    if format in _BENCHMARKS:
        return _BENCHMARKS[format](lines)
    if "json" in format:
        return read_json(pieces, source, choices) if format == "json" else read_jsonl(lines, source, choices)
    return read_grid(read_rows(lines, "\t" if format == "tsv" else choose_delimiter(sample)), source, choices)


def _sampled(pieces: Iterator[Line], name: str) -> tuple[list[Line], Iterator[Line]]:
    """The first lines, from the first that is not blank, and all the pieces from there.

    The `written` text of the first piece includes the blank lines above it.
    """
    size, above = 0, io.StringIO(newline="")
    sample: list[Line] = []
    for piece in pieces:
        if sample or not piece.blank:
            sample.append(piece if sample else piece._replace(written=above.getvalue() + piece.written))
            size += len(piece.raw)
        else:
            above.write(piece.written)
        if len(sample) >= _SAMPLE_LINES or size > MAX_BYTES:
            break
    if not sample:
        raise NoText(f"{name}: there is no text.")
    unreadable = [line for line in sample if line.unreadable]
    if 2 * sum(len(line.raw) for line in unreadable) > size:  # then the rest is not text either
        raise InputError(f"{unreadable[0].where}: {unreadable[0].problem}")
    return sample, chain(sample, pieces)
