"""The public functions that read files, and the checks on what the readers yield."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from tgcm_tf.core.caller import warn
from tgcm_tf.core.paragraphs import check_paragraph, is_frame
from tgcm_tf.corpus.choices import Choices, Columns
from tgcm_tf.corpus.exams.labels import hide_labels
from tgcm_tf.corpus.formats import FRAME, as_items, read_content
from tgcm_tf.corpus.records import Item, Record, attempt
from tgcm_tf.corpus.text.lines import source_name
from tgcm_tf.errors import InputError

Check = Callable[[Record], object]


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
    check: Check | None = None,
    **choices: Any,
) -> Iterator[Record]:
    """Streams the paragraphs of `read_paragraphs`, with its arguments, each with its place, id and labels.

    A record for which `check` raises an `InputError` is invalid too. If it returns a record, that one is yielded.
    """
    content = read_content(path, Choices(format, **choices), split)
    return valid_records(as_items(content), path, split, skip_invalid, check)


def valid_records(
    items: Iterable[Item], path: Any, split: str | None, skip_invalid: bool, check: Check | None
) -> Iterator[Record]:
    """The records of a file that pass `checked`. Any other item is raised, or with `skip_invalid` is a warning."""
    found = False
    for item in items:
        item = item if isinstance(item, InputError) else attempt(checked, item, check)
        if isinstance(item, Record):
            found = True
            yield item
        elif skip_invalid:
            warn_skipped(item)
        else:
            raise item
    if not found:
        source = FRAME if is_frame(path) else source_name(path)
        raise InputError(f"{source}: there are no paragraphs{f' in the {split} split' if split else ''}.")


def warn_skipped(error: InputError) -> None:
    """The warning for a bad paragraph that the caller chose to go on past."""
    warn(f"Skipped {error}", stacklevel=3)


def as_paragraphs(data: Any) -> Any:
    """A data frame's paragraphs, and anything else as it is."""
    return (record.sentences for record in read_records(data)) if is_frame(data) else data


def as_paragraph(data: Any) -> Any:
    """A data frame's one paragraph, and anything else as it is."""
    first, *others = islice(as_paragraphs(data), 2) if is_frame(data) else [data]
    if others:
        raise InputError("The data frame holds several paragraphs. Give it to a method for many, such as order_many.")
    return first


def checked(record: Record, check: Check | None = None) -> Record:
    """The record with its labels hidden, unless it is past a limit or `check` refuses it."""
    check_paragraph(record.sentences, record.where)
    record = hide_labels(record)
    changed = check(record) if check else None
    return changed if isinstance(changed, Record) else record
