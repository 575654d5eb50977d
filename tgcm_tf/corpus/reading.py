"""The front door for files: picks a reader and checks what it yields."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from tgcm_tf.core.checks import check_known
from tgcm_tf.core.errors import InputError
from tgcm_tf.core.files import StrPath
from tgcm_tf.core.paragraphs import MAX_BYTES, TOO_LARGE, check_paragraph
from tgcm_tf.corpus import benchmarks, plain
from tgcm_tf.corpus.cells import choose_delimiter
from tgcm_tf.corpus.folders import SPLITS, read_split
from tgcm_tf.corpus.guessing import guess_format, guess_json
from tgcm_tf.corpus.json_records import read_json, read_jsonl
from tgcm_tf.corpus.labels import hide_labels
from tgcm_tf.corpus.lines import STANDARD_INPUT, Line, read_pieces, source_name, whole_lines
from tgcm_tf.corpus.questions import read_questions
from tgcm_tf.corpus.records import Item, Record, attempt, warn
from tgcm_tf.corpus.tables import read_table

Reader = Callable[[Iterable[Line]], Iterator[Item]]

_PLAIN: dict[str, Reader] = {
    "lines": plain.read_sentence_lines,
    "prose": plain.read_prose,
    "paragraphs": plain.read_paragraph_lines,
    "double-spaced": plain.read_double_spaced,
    "labelled": read_questions,
}
_BY_LINE: dict[str, Reader] = {
    "jsonl": read_jsonl,
    "eos": benchmarks.read_eos,
    "arxiv": benchmarks.read_arxiv,
    "nsf": benchmarks.read_award,
}
FORMATS = (*_PLAIN, "json", "csv", "tsv", *_BY_LINE)

_SAMPLE_LINES = 400


def read_paragraphs(
    path: StrPath, format: str | None = None, *, split: str | None = None, skip_invalid: bool = False
) -> list[list[str]]:
    """Reads a file as lists of sentences, in the order written and without exam labels or bullets.

    Args:
        path: A text file, gzipped or not, `-` for standard input, or a benchmark's folder.
        format: One of `FORMATS`. By default it is told from the file's name and first lines.
        split: Which part of a benchmark: `train`, `valid` or `test`.
        skip_invalid: Whether to warn of each bad paragraph and go on.

    Raises:
        InputError: The file cannot be read, or a paragraph is invalid. It names the file and line.
    """
    return [record.sentences for record in read_records(path, format, split=split, skip_invalid=skip_invalid)]


def read_records(
    path: StrPath,
    format: str | None = None,
    *,
    split: str | None = None,
    skip_invalid: bool = False,
    check: Callable[[Record], object] | None = None,
) -> Iterator[Record]:
    """Streams the paragraphs of `read_paragraphs`, each with its place, id and labels.

    A record for which `check` raises an `InputError` is invalid too. If it returns a record, that one is yielded.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected a file's path, got {type(path).__name__}.")
    check_known("format", [] if format is None else [format], FORMATS)
    check_known("split", [] if split is None else [split], SPLITS)
    found = False
    for item in _read_source(path, format, split):
        item = item if isinstance(item, InputError) else attempt(_checked, item, check)
        if isinstance(item, Record):
            found = True
            yield item
        elif skip_invalid:
            warn(f"Skipped {item}")
        else:
            raise item
    if not found:
        raise InputError(f"{source_name(path)}: there are no paragraphs{f' in the {split} split' if split else ''}.")


def read_running_text(path: StrPath) -> Iterator[str]:
    """Streams a file's text for word vectors, to which sentence boundaries and limits do not matter."""
    sample, pieces = _sampled(path)
    if not (format := guess_json(sample)):
        yield from (line.text for line in whole_lines(pieces) if not line.blank)
        return
    for item in _read_as(format, sample, pieces):
        if isinstance(item, InputError):
            raise item
        if not all(isinstance(sentence, str) for sentence in item.sentences):
            raise InputError(f"{item.where}: every sentence must be a string.")
        yield " ".join(item.sentences)


def _read_source(path: StrPath, format: str | None, split: str | None) -> Iterator[Item]:
    def read_file(file: StrPath) -> Iterator[Item]:
        sample, pieces = _sampled(file)
        return _read_as(format or guess_format(sample), sample, pieces)

    try:
        whole_file = not split and (path == STANDARD_INPUT or not os.path.isdir(path))
        yield from read_file(path) if whole_file else read_split(Path(path), split, read_file)
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot be read: {error.strerror}.") from error


def _read_as(format: str, sample: list[Line], pieces: Iterator[Line]) -> Iterator[Item]:
    if format == "json":
        return read_json(pieces)
    lines = whole_lines(pieces)
    if format in _PLAIN:
        return _PLAIN[format](plain.with_every_line_end(lines))
    if format in _BY_LINE:
        return _BY_LINE[format](lines)
    return read_table(lines, "\t" if format == "tsv" else choose_delimiter(sample))


def _sampled(path: StrPath) -> tuple[list[Line], Iterator[Line]]:
    """The first lines, from the first that is not blank, and all the pieces from there."""
    pieces, size = read_pieces(path), 0
    sample: list[Line] = []
    for piece in pieces:
        if sample or not piece.blank:
            sample.append(piece)
            size += len(piece.raw)
        if len(sample) >= _SAMPLE_LINES or size > MAX_BYTES:
            break
    if not sample:
        raise InputError(f"{source_name(path)}: there is no text.")
    unreadable = [line for line in sample if line.problem not in ("", TOO_LARGE)]
    if 2 * sum(len(line.raw) for line in unreadable) > size:  # then the rest is not text either
        raise InputError(f"{unreadable[0].where}: {unreadable[0].problem}")
    return sample, chain(sample, pieces)


def _checked(record: Record, check: Callable[[Record], object] | None) -> Record:
    check_paragraph(record.sentences, record.where)
    record = hide_labels(record)
    changed = check(record) if check else None
    return changed if isinstance(changed, Record) else record
