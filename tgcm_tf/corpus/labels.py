"""Exam labels and bullets, which would give a model the answer or mislead it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tgcm_tf.core.errors import InputError
from tgcm_tf.corpus.records import Record

_NAME = r"[Ss]\d{1,2}|\d{1,3}|[IVX]{2,5}|[ivx]{2,5}|[A-Za-z]"
_LABEL = re.compile(
    rf"""(?:
        \(\s?(?P<round>{_NAME})\s?\)[.:]?\s* | \[(?P<square>{_NAME})\][.:]?\s* | (?P<closed>{_NAME})\.?\)\s*
      | (?P<dotted>{_NAME})\.(?:\s+|(?=[A-Z][a-z])) | (?P<colon>{_NAME})\s?:(?:\s+|(?=[A-Z]))
      | (?P<spaced>{_NAME})(?:\t|\s[-–—]\s)\s* | (?P<mark>S\d{{1,2}})\s+
      | [-–—*+]\s+ | [•◦▪■●○‣·⁃➢\uf0b7\uf0a7]\s*
    )(?=\S)""",
    re.VERBOSE,
)
_MARK = re.compile(r"[Ss]\d+")


class Label(NamedTuple):
    """A sentence's label, which for a bullet is empty, and the text after it."""

    name: str
    text: str
    like_an_initial: bool = False


def find_label(sentence: str) -> Label | None:
    """Splits off what looks like a label.

    >>> find_label("(B) It rained.")[:2]
    ('B', 'It rained.')
    """
    sentence = sentence.lstrip()
    if not (match := _LABEL.match(sentence)):
        return None
    name = match[match.lastgroup] if match.lastgroup else ""
    return Label(name, sentence[match.end() :], match.lastgroup == "dotted" and len(name) == 1 and name.isalpha())


def are_labels(labels: Sequence[Label]) -> bool:
    """Whether these, the starts of one paragraph's sentences, are labels and not initials or chance."""
    names = [label.name for label in labels if label.name]
    if len(labels) < 2 or len(set(names)) < len(names):
        return len(labels) > 1 and set(names) == {"1"}  # Markdown numbers every item 1
    letters = sorted(ord(label.name) for label in labels if label.like_an_initial)
    roman = {"i", "ii"} <= {name.lower() for name in names}
    return roman or not letters or (len(letters) > 1 and letters[-1] - letters[0] < len(labels))


def hide_labels(record: Record) -> Record:
    """If every sentence has a label, or some are marked like `S1`, moves those out of the sentences."""
    found = [find_label(sentence) for sentence in record.sentences]
    if not (all(found) and are_labels([label for label in found if label])):
        found = [label if label and _is_end_mark(label.name, len(found)) else None for label in found]
    if not any(found) or len(found) < 2:
        return record
    names = [label.name if label else "" for label in found]
    first, last = _pins(names, record.where)
    sentences = [label.text if label else whole for label, whole in zip(found, record.sentences, strict=True)]
    labels = names if all(names) and len(set(names)) == len(names) else []
    return replace(record, sentences=sentences, written=record.sentences, labels=labels, first=first, last=last)


def is_mark(name: str) -> bool:
    """Whether the label is like `S1` or `S6`."""
    return bool(_MARK.fullmatch(name))


def _is_end_mark(name: str, count: int) -> bool:
    return name in ("S1", "S6", f"S{count}")


def _pins(names: list[str], where: str) -> tuple[int | None, int | None]:
    """Among labels of another kind, `S1` or 1 is first, and `S6` or the like is last."""
    marks = {int(name[1:]): index for index, name in enumerate(names) if is_mark(name)}
    if len(marks) == len(names):
        return None, None
    if not marks and sum(name.isalpha() for name in names) > 1:
        marks = {int(name): index for index, name in enumerate(names) if name.isdecimal()}
    first = marks.pop(1, None)
    if len(marks) > 1 or any(number not in (6, len(names)) for number in marks):
        raise InputError(f"{where}: only the first and the last sentence can be fixed, as S1 and S{len(names)}.")
    return first, next(iter(marks.values()), None)


def read_option(option: str, record: Record) -> list[int]:
    """The order that one of a question's choices stands for, such as `BDAC` or `ii-iv-i-iii`.

    Pinned sentences may be left out. Sentences with no labels are A, B, C and so on, or 1, 2, 3.
    """
    count = len(record.sentences)
    plain = [str(n + 1) if re.search(r"\d", option) else chr(ord("A") + n) for n in range(count)]
    names = [name.casefold() for name in record.labels or plain]
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    picks = re.findall(rf"{known}|[^\s>–-]", option.casefold())
    order = [names.index(pick) if pick in names else -1 for pick in picks]
    opening, closing = ([] if pin is None or pin in order else [pin] for pin in (record.first, record.last))
    order = [*opening, *order, *closing]
    if sorted(order) != list(range(count)):
        raise InputError(
            f"{record.where}: option {option!r} must name each of {' '.join(record.labels or plain)} once."
        )
    return order
