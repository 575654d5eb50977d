"""Tables with named columns: Parquet files and data frames."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import IO, Any

from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.places import Place
from tgcm_tf.corpus.records import Item
from tgcm_tf.corpus.tables.rows import Row, as_cell, read_table
from tgcm_tf.errors import InputError, MissingExtraError

MOST_UNPACKED = 100_000_000  # bytes of an Excel or Word file, or of a row group in Parquet


def read_parquet(file: IO[bytes], source: str, choices: Choices) -> Iterator[Item]:
    """Streams the paragraphs of a Parquet file."""
    if not find_spec("pyarrow"):
        raise MissingExtraError.of("parquet", f"{source}: Parquet needs PyArrow", "./slim")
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
    return (Row(list(map(as_cell, cells)), Place(source, "row", number)) for number, cells in enumerate(rows, 1))
