"""`Record`: a paragraph read from a file, with its location. A reader yields records and errors."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tgcm_tf.errors import InputError


@dataclass(frozen=True)
class Record:
    """A paragraph read from a file.

    Attributes:
        sentences: What the model is to read, without labels or bullets.
        where: Its place, such as `file, line N`.
        id: Its id, if it had one.
        written: The sentences with their labels or bullets, if they had any.
        labels: Each sentence's label, such as `B` or `S1`, if every one had its own.
        first, last: The index of the sentence that its label pins to that end.
        number: An exam question's number.
        options: Its choices by their labels, such as `{"a": "BDAC"}`.
        instruction: The text before its sentences, and what is asked after them.
        language: Its language, once that has been told.
        is_list: Whether it is a document's list, whose items are its sentences.
        nodes: Its paragraph, or its list's items, in the syntax tree of a Markdown document.

    >>> Record(["One.", "Two."], "notes.txt, line 3").where
    'notes.txt, line 3'
    """

    sentences: list[str]
    where: str
    id: Any = None
    written: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    first: int | None = None
    last: int | None = None
    number: str | None = None
    options: dict[str, str] = field(default_factory=dict)
    instruction: str = ""
    language: str | None = field(default=None, compare=False, repr=False)
    is_list: bool = field(default=False, compare=False, repr=False)
    nodes: list[Any] = field(default_factory=list, compare=False, repr=False)

    @property
    def unpinned(self) -> list[int]:
        """The indices of the sentences that are pinned to neither end."""
        return [index for index in range(len(self.sentences)) if index not in (self.first, self.last)]

    def completed(self, order: list[int]) -> list[int]:
        """The order with any pinned ends that it left out, or an empty list unless that has each sentence once."""
        opening, closing = ([] if pin is None or pin in order else [pin] for pin in (self.first, self.last))
        return whole if sorted(whole := [*opening, *order, *closing]) == list(range(len(self.sentences))) else []


class BadQuestion(InputError):
    """The refusal of an exam question, with its `number` if it had one."""

    def __init__(self, message: str, number: str | None = None) -> None:
        super().__init__(message)
        self.number = number


class NoText(InputError):
    """The file is empty or blank."""


# A reader yields a refusal rather than raise it, so that its caller may go on to the next record.
Item = Record | InputError


def attempt(make: Callable[..., Record], *arguments: Any) -> Item:
    """The record, or the error that making it raised."""
    try:
        return make(*arguments)
    except InputError as error:
        return error
