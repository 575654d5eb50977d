"""Tables: a column a sentence, a row a sentence with a paragraph's id, or a column of prose."""

import json
import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from tgcm_tf.core.errors import InputError
from tgcm_tf.corpus.cells import Row, read_rows
from tgcm_tf.corpus.columns import Columns, by_content, find_header
from tgcm_tf.corpus.grouping import SentenceRow, group_rows
from tgcm_tf.corpus.lines import Line
from tgcm_tf.corpus.plain import read_sentence_lines, within_limit
from tgcm_tf.corpus.records import Item, Record, attempt, warn
from tgcm_tf.corpus.sentences import holds_several, is_finished, split_sentences

_SAMPLE_ROWS = 200


def read_table(lines: Iterable[Line], delimiter: str) -> Iterator[Item]:
    """Finds the header below any title, and reads the rows as it says."""
    rows = read_rows(lines, delimiter)
    sample = list(islice(rows, _SAMPLE_ROWS))
    filled = [row for row in sample if any(row.cells)]
    if not filled:
        return (row.error for row in chain(sample, rows) if row.error)
    start, header, columns = _layout(filled)
    sample = [row for row in sample if row.error or row.line.number >= start]
    body = (_fitted(row, header) for row in chain(sample, rows) if not header or row.cells != header)
    if columns.text is None:
        return (attempt(_across, row, columns, bool(header)) for row in body if row.error or _has_text(row, columns))
    return _down(body, [row for row in sample if _has_text(row, columns) and row.cells != header], columns)


def _layout(rows: list[Row]) -> tuple[int, list[str], Columns]:
    """The line at which the table begins, its header if it has one, and its columns."""
    cells = [row.cells for row in rows]
    if found := find_header(cells):
        return rows[found[0]].line.number, cells[found[0]], found[1]
    # A title, or a header that we do not know, has no sentence where the rows below it do.
    skipped = next((index for index, row in enumerate(cells[:4]) if any(map(is_finished, row))), 0)
    if skipped:
        warn(f"{rows[0].line.where}: read as a title or a header, and left out. The columns are told by their content.")
    return rows[skipped].line.number, [], by_content(cells[skipped:], rows[0].line.where)


def _fitted(row: Row, header: list[str]) -> Row:
    if header and any(row.cells[len(header) :]):
        message = f"{row.line.where}: has more cells than the header. Put text that holds the delimiter in quotes."
        return row._replace(error=InputError(message))
    return row


def _cell(row: Row, index: int | None) -> str:
    return row.cells[index] if index is not None and index < len(row.cells) else ""


def _has_text(row: Row, columns: Columns) -> bool:
    return any(_cell(row, index) for index in (*columns.sentences, columns.text))


def _across(row: Row, columns: Columns, named: bool) -> Record:
    if row.error:
        raise row.error
    cells = [_cell(row, index) for index in columns.sentences] if named else row.cells[columns.sentences[0] :]
    return Record([cell for cell in cells if cell], row.line.where, _cell(row, columns.id) or None)


def _down(rows: Iterator[Row], sample: list[Row], columns: Columns) -> Iterator[Item]:
    """A table with one column of text, in which the first rows show what a row is."""
    ids = [_cell(row, columns.id) for row in sample]
    several = [holds_several(_cell(row, columns.text)) for row in sample]
    grouped = any(ids) and len(set(ids) - {""}) < len(ids)
    if grouped and (columns.by_row or 2 * sum(several) <= len(several)):
        return group_rows(_sentence_rows(rows, columns))
    if len(sample) < 2 or (2 * sum(several) > len(several) if columns.by_row else any(several)):
        return (attempt(_prose, row, columns) for row in rows if row.error or _has_text(row, columns))
    if any(ids) or not columns.by_row:
        warn(f"{sample[0].line.source}: read as a sentence a row, with empty rows between paragraphs. No id repeats.")
    return read_sentence_lines(_as_line(row, columns) for row in rows)


def _as_line(row: Row, columns: Columns) -> Line:
    problem = str(row.error).removeprefix(f"{row.line.where}: ") if row.error else ""
    return row.line._replace(raw=_cell(row, columns.text), problem=problem)


def _prose(row: Row, columns: Columns) -> Record:
    if row.error:
        raise row.error
    text, where = within_limit(_cell(row, columns.text), row.line.where), row.line.where
    if text.startswith(('["', "['")) and text.endswith("]"):
        try:
            return Record(json.loads(text), where, _cell(row, columns.id) or None)
        except (ValueError, RecursionError):
            raise InputError(f"{where}: the cell holds a list that is not JSON. Save the table as JSON.") from None
    return Record(split_sentences(text), where, _cell(row, columns.id) or None)


def _sentence_rows(rows: Iterable[Row], columns: Columns) -> Iterator[SentenceRow]:
    paragraph = None
    for row in rows:
        paragraph = _cell(row, columns.id) or paragraph  # merged cells leave the id in their first row only
        if row.error or _has_text(row, columns):
            sentence = row.error or _cell(row, columns.text)
            yield SentenceRow(paragraph, sentence, row.line.where, _number(_cell(row, columns.position)))


def _number(cell: str) -> float | None:
    try:
        return number if math.isfinite(number := float(cell.replace(",", "."))) else None
    except ValueError:
        return None
