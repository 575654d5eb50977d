"""Lines to rows of cells, with the delimiter told from the first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tgcm_tf.core.errors import InputError
from tgcm_tf.core.paragraphs import MAX_SENTENCES, too_large
from tgcm_tf.corpus.columns import find_header
from tgcm_tf.corpus.lines import LONGEST_LINE, Line, UnreadableFile
from tgcm_tf.corpus.sentences import is_finished

_DELIMITERS = "\t;,"
_ONE_COLUMN = "\0"  # no usable line has it
_EXCEL_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)


class Row(NamedTuple):
    """A row's cells without the white space round them, its first line, and why it cannot be read, if so."""

    cells: list[str]
    line: Line
    error: InputError | None = None


def choose_delimiter(sample: Sequence[Line]) -> str:
    """The delimiter under which a header appears, or else whole sentences do."""
    if hint := _excel_hint(sample[0]):
        return hint

    def merit(delimiter: str) -> tuple[int, float]:
        rows = [row for row in read_rows(sample[:100], delimiter) if any(row.cells)]
        header = find_header([row.cells for row in rows])
        widths = [len(row.cells) for row in rows if len(row.cells) > 1 and not _is_cut_prose(row, delimiter)]
        regular = (len(widths) + max(Counter(widths).values(), default=0)) / max(2 * len(rows), 1)
        return header[1].named if header and len(rows[header[0]].cells) > 1 else 0, regular

    merits = {delimiter: merit(delimiter) for delimiter in _DELIMITERS}
    best = max(merits, key=merits.__getitem__)
    return best if merits[best] >= (0, 0.5) else _ONE_COLUMN


def _is_cut_prose(row: Row, delimiter: str) -> bool:
    """Whether a comma or a semicolon inside a sentence has made these cells."""
    pairs = pairwise(row.cells[:MAX_SENTENCES])  # each costs a search of the line
    cuts = (f"{before[-8:]}{delimiter} {after[:8]}" for before, after in pairs if not is_finished(before))
    return delimiter != "\t" and any(cut in row.line.raw for cut in cuts)


def read_rows(lines: Iterable[Line], delimiter: str) -> Iterator[Row]:
    """Rows in CSV's quoting. Where commas are not the delimiter, a line that breaks those rules is taken as it is."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    remaining = (line for line in lines if not _excel_hint(line))
    for first in remaining:
        taken = [first]
        try:
            reader = csv.reader(_feed(taken, remaining), delimiter=delimiter, skipinitialspace=True, strict=True)
            cells = next(reader)
            if delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error
        except csv.Error:
            if len(taken) > 1 or delimiter == ",":
                advice = 'Put the whole cell in quotes, and write each quote inside it as "".'
                yield Row([], first, InputError(f"{first.where}: a cell's quotes do not match. {advice}"))
                continue
            cells = first.raw.split(delimiter)
        except UnreadableFile:
            raise
        except InputError as error:
            yield Row([], first, error)
            continue
        yield Row([first._replace(raw=cell).text for cell in cells], first)


def _feed(taken: list[Line], remaining: Iterator[Line]) -> Iterator[str]:
    """The row's first line, and further ones for as long as a quote is open."""
    size = 0
    while True:
        size += len(taken[-1].text) + 1
        if size > LONGEST_LINE:
            raise too_large(taken[0].where)
        yield taken[-1].raw.lstrip("\ufeff")
        if (line := next(remaining, None)) is None:
            return
        taken.append(line)


def _excel_hint(line: Line) -> str | None:
    match = _EXCEL_HINT.fullmatch(line.raw.rstrip("\n")) if line.number == 1 else None
    return match[1] if match and match[1] in f"{_DELIMITERS}|" else None
