"""Paragraphs from rows that each hold a sentence and name their paragraph."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from tgcm_tf.core.errors import InputError
from tgcm_tf.core.paragraphs import MAX_SENTENCES
from tgcm_tf.corpus.records import Item, Record

# How many paragraphs, and how much text, wait for further rows.
_MOST_OPEN = 2000
_MOST_CHARACTERS = 8_000_000


class SentenceRow(NamedTuple):
    """A sentence, or the refusal that spoils its paragraph, with the paragraph's id and any position in it."""

    id: Hashable
    sentence: str | InputError
    where: str
    position: float | None = None


def group_rows(rows: Iterable[SentenceRow]) -> Iterator[Item]:
    """Yields paragraphs in the order of their first rows. A paragraph's rows need not be neighbours."""
    waiting: dict[Hashable, list[SentenceRow]] = {}
    closed: set[Hashable] = set()
    size = 0
    for row in rows:
        if row.id in closed:
            yield InputError(f"{row.where}: paragraph {row.id} ended long before. Sort the rows by paragraph.")
            continue
        group = waiting.setdefault(row.id, [])
        if len(group) <= MAX_SENTENCES:  # enough for it to be refused
            group.append(row)
            size += len(str(row.sentence))
        while len(waiting) > _MOST_OPEN or size > _MOST_CHARACTERS:
            closed.add(oldest := next(iter(waiting)))
            size -= sum(len(str(each.sentence)) for each in waiting[oldest])
            yield _paragraph(waiting.pop(oldest))
    yield from map(_paragraph, waiting.values())


def _paragraph(rows: list[SentenceRow]) -> Item:
    first, positions = rows[0], [row.position for row in rows]
    for row in rows:
        if isinstance(row.sentence, InputError):
            return row.sentence
        if any(position is not None for position in positions) and (
            row.position is None or positions.count(row.position) > 1
        ):
            return InputError(f"{row.where}: each sentence of paragraph {first.id} needs a position of its own.")
    return Record([str(row.sentence) for row in sorted(rows, key=lambda row: row.position or 0)], first.where, first.id)
