"""The front door for files: picks a reader and checks what it yields."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from tgcm_tf.corpus import plain
from tgcm_tf.corpus.jsonl import read_jsonl
from tgcm_tf.corpus.lines import Line, read_lines, source_name
from tgcm_tf.corpus.paragraphs import MAX_BYTES, Record, check_paragraph
from tgcm_tf.errors import InputError, check_known
from tgcm_tf.files import StrPath

_READERS: dict[str, Callable[[Iterable[Line]], Iterator[Record]]] = {
    "jsonl": read_jsonl,
    "lines": plain.read_sentence_lines,
    "prose": plain.read_prose,
    "paragraphs": plain.read_paragraph_lines,
    plain.DOUBLE_SPACED: plain.read_double_spaced,
}
FORMATS = tuple(_READERS)

_SAMPLE_LINES = 400
_JSON_START = re.compile(r'\{\s*("|$)|\[\s*("|\{|\[|$)')
_TABLE_NAME = re.compile(r"\.[ct]sv(\.gz)?$", re.IGNORECASE)
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.gz)?$", re.IGNORECASE)


def read_paragraphs(path: StrPath, format: str | None = None) -> list[list[str]]:
    """Reads a file as lists of sentences, in the order written.

    Args:
        path: A UTF-8 file, gzipped or not, or `-` for standard input.
        format: One of `FORMATS`. By default it is told from the file's name and first lines.

    Raises:
        InputError: The file cannot be read, or a paragraph is invalid. It names the file and line.
    """
    return [record.sentences for record in read_records(path, format)]


def read_records(path: StrPath, format: str | None = None) -> Iterator[Record]:
    """Streams the paragraphs of `read_paragraphs`, each with its place and id."""
    check_known("format", [] if format is None else [format], FORMATS)
    name = source_name(path)
    lines = read_lines(path)
    sample = _sample(lines, name)
    if format is None:
        if _TABLE_NAME.search(name):
            raise InputError(f"{name}: tables are not supported. Use JSON Lines, or pass --format for text.")
        format = "jsonl" if _is_json(sample, name) else plain.guess_layout(sample, name)
    for record in _READERS[format](chain(sample, lines)):
        check_paragraph(record.sentences, record.where)
        yield record


def read_running_text(path: StrPath) -> Iterator[str]:
    """Streams a file's text for word vectors, to which sentence boundaries and limits do not matter."""
    lines = read_lines(path)
    sample = _sample(lines, source_name(path))
    if not _is_json(sample, source_name(path)):
        yield from (line.text for line in chain(sample, lines) if line.text)
        return
    for record in read_jsonl(chain(sample, lines)):
        if not all(isinstance(sentence, str) for sentence in record.sentences):
            raise InputError(f"{record.where}: every sentence must be a string.")
        yield " ".join(record.sentences)


def _sample(lines: Iterator[Line], name: str) -> list[Line]:
    """Takes the first lines, from the first that is not blank."""
    sample: list[Line] = []
    size = 0
    for line in lines:
        if sample or line.text:
            sample.append(line)
            size += len(line.text)
        if len(sample) >= _SAMPLE_LINES or size > MAX_BYTES:
            break
    if not sample:
        raise InputError(f"{name}: there is no text.")
    return sample


def _is_json(sample: list[Line], name: str) -> bool:
    return bool(_JSON_NAME.search(name) or _JSON_START.match(sample[0].text))
