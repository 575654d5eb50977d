"""What a table's columns are for, by their names or else by what they hold."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tgcm_tf.core.errors import InputError
from tgcm_tf.corpus.sentences import is_finished

_UNIT = "paragraph|para|story|doc|document|abstract|passage|article|text|question|group"
_NUMBERED = re.compile(r"(?:input)?(?:sentence|sent|s|line|step)0*(\d{1,3})")
_SENTENCE = re.compile(r"sentences?|sent|sentencetext|line")
# Each in order of preference.
_TEXTS = ["text", "paragraph", "abstract", "passage", "story", "body", "content", "prose"]
_IDS = [f"({_UNIT})(id|no|nr|num|number|index|idx)|pid", "paragraph|para|story|doc|document|group", "id|key|uid"]
_POSITIONS = [
    "(sentence|sent)?(position|pos|order|rank)",
    "(sentence|sent)(id|no|nr|num|number|index|idx)",
    "index|idx",
]
_TITLE_ROWS = 20


class Columns(NamedTuple):
    """The indices of a table's columns. It has `sentences`, or else `text`.

    Attributes:
        sentences: The columns that each hold one sentence of the row's paragraph, in order.
        text: The column of prose, or of a sentence a row.
        by_row: Whether its name says that it is the latter.
        id: The column that names the paragraph.
        position: The column that gives a sentence's place in it.
    """

    sentences: Sequence[int] = ()
    text: int | None = None
    by_row: bool = False
    id: int | None = None
    position: int | None = None

    @property
    def named(self) -> int:
        """How many columns have a purpose."""
        return len(self.sentences) + sum(index is not None for index in (self.text, self.id, self.position))


def by_name(header: Sequence[str]) -> Columns | None:
    """Reads names in any case, with any spaces and punctuation. None if no column is named for text."""
    names = [re.sub(r"[\W_]", "", name.lower()) if len(name) < 40 and not is_finished(name) else "" for name in header]

    def find(patterns: Sequence[str | re.Pattern[str]], *taken: int | None) -> int | None:
        found = (i for p in patterns for i, name in enumerate(names) if re.fullmatch(p, name) and i not in taken)
        return next(found, None)

    numbered = sorted((int(match[1]), i) for i, name in enumerate(names) if (match := _NUMBERED.fullmatch(name)))
    if len(numbered) < 2:
        numbered = [(0, i) for i, name in enumerate(names) if name == "sentence"]
    if len(numbered) > 1:
        return Columns([index for _, index in numbered], id=find([_IDS[0], _IDS[2]]))
    sentence = find([_SENTENCE])
    text = find(_TEXTS) if sentence is None else sentence
    if text is None:
        return None
    return Columns((), text, sentence is not None, find(_IDS, text), find(_POSITIONS))


def find_header(rows: Sequence[Sequence[str]]) -> tuple[int, Columns] | None:
    """The index of the header among the first rows, below any title, and what it says."""
    best: tuple[int, Columns] | None = None
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        columns = None if any(map(_is_sentence, row)) else by_name(row)
        if columns and (not best or columns.named > best[1].named):
            best = index, columns
        if sum(map(_is_sentence, row)) > (0 if best else 1):  # the data has begun
            break
    return best


def by_content(rows: Sequence[Sequence[str]], where: str) -> Columns:
    """For a table with no header that we know: columns of words are text, and the first other is the id."""
    columns = [[row[i] for row in rows if i < len(row) and row[i]] for i in range(max(map(len, rows)))]
    punctuated = {i for i, cells in enumerate(columns) if 2 * sum(map(is_finished, cells)) > len(cells)}
    wordy = punctuated | {i for i, cells in enumerate(columns) if any(len(cell.split()) > 1 for cell in cells)}
    others = [i for i, cells in enumerate(columns) if cells and i not in wordy]
    first = min(wordy, default=0)
    if not wordy or (punctuated and first not in punctuated) or any(i > first for i in others) or len(others) > 1:
        names = "text, or sentence1, sentence2 and so on, or sentence and paragraph_id"
        raise InputError(f"{where}: cannot tell which columns hold the sentences. Add a header with {names}.")
    id_column = others[0] if others else None
    if len(wordy) == 1:
        return Columns(text=first, id=id_column)
    return Columns(range(first, len(columns)), id=id_column)


def _is_sentence(cell: str) -> bool:
    return is_finished(cell) and " " in cell and not cell.endswith(":")
