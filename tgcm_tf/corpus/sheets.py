"""Tables that libraries open: Excel, Parquet and data frames."""

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice
from typing import IO, Any

from tgcm_tf.core.caller import warn
from tgcm_tf.core.errors import InputError, MissingExtraError
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.columns import find_header
from tgcm_tf.corpus.records import Item
from tgcm_tf.corpus.tables import Row, as_cell, read_grid, read_table

MOST_UNPACKED = 100_000_000  # bytes of an Excel or Word file, or of a row group in Parquet
_MOST_ROWS, _MOST_COLUMNS = 2**20, 1000  # Excel's own limit, and ours


def read_excel(file: IO[bytes], source: str, choices: Choices) -> Iterator[Item]:
    """Every visible sheet whose header names a column for text, or else the first that has anything."""
    import openpyxl  # slow to import

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()  # some programs write them wrongly
        for number, cells in enumerate(islice(sheet.values, _MOST_ROWS), 1):
            if any(cells[_MOST_COLUMNS:]):
                raise InputError(f"{source}, {sheet.title}, row {number}: more than {_MOST_COLUMNS:,} columns.")
            yield Row(list(map(as_cell, cells[:_MOST_COLUMNS])), f"{source}, {sheet.title}, row {number}")

    book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
    tops = {sheet: [row.cells for row in islice(rows(sheet), 200) if not row.empty] for sheet in visible}
    filled = [sheet for sheet, top in tops.items() if top]
    chosen = [sheet for sheet in filled if find_header(tops[sheet], choices.text_column) is not None] or filled[:1]
    if len(filled) > 1:
        warn(f"{source}: of its {len(filled)} sheets, read {', '.join(repr(sheet.title) for sheet in chosen)}.")
    for sheet in chosen:
        yield from read_grid(rows(sheet), source, choices)


def read_parquet(file: IO[bytes], source: str, choices: Choices) -> Iterator[Item]:
    """Streams its rows."""
    if not find_spec("pyarrow"):
        raise MissingExtraError(
            f'{source}: Parquet needs PyArrow. In a clone of tgcm-tf, run: pip install "./slim[parquet]"'
        )
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(file)
    groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
    largest = max((group.total_byte_size for group in groups), default=0)
    values = (sum(group.column(index).num_values for index in range(group.num_columns)) for group in groups)
    if max(largest, 4 * max(values, default=0)) > MOST_UNPACKED:
        raise InputError(
            f"{source}: a row group unpacks to over {MOST_UNPACKED:,} bytes. Write it with a smaller row_group_size."
        )
    names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
    # One stored value may stand in every row of a batch.
    batches = table.iter_batches(min(1000, MOST_UNPACKED // max(largest, 1)), columns=names, use_threads=False)
    rows = (row.values() for batch in batches for row in batch.to_pylist())
    yield from read_table(names, _numbered(rows, source), source, choices)


def read_frame(frame: Any, source: str, choices: Choices) -> Iterator[Item]:
    """A `DataFrame` of pandas. An index counts as a column if it has a name."""
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame.columns])
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    names = ["" if isinstance(name, int) else str(name) for name in frame.columns]
    return read_table(names, _numbered(rows, source), source, choices, across=not any(names))


def _numbered(rows: Any, source: str) -> Iterator[Row]:
    return (Row(list(map(as_cell, cells)), f"{source}, row {number}") for number, cells in enumerate(rows, 1))
