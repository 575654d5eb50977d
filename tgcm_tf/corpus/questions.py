"""Labelled lists as people paste them: wrapped, double-spaced or run together, with instructions and choices."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from tgcm_tf.core.errors import InputError
from tgcm_tf.core.paragraphs import MAX_SENTENCES
from tgcm_tf.corpus.labels import Label, find_label, is_mark
from tgcm_tf.corpus.lines import Line
from tgcm_tf.corpus.plain import blocks, unwrap
from tgcm_tf.corpus.records import Item, Record, warn
from tgcm_tf.corpus.sentences import is_finished

_INSTRUCTION = re.compile(
    r"\b(re-?)?arrange\b.{0,80}\b(sentences?|order)\b|\b(proper|correct|logical|right) (order|sequence)\b"
    r"|^(directions?|question|answer|ans|options?|q)\W{0,2}(\d|:|$)",
    re.IGNORECASE,
)
_CHOICE_LABEL = re.compile(r"(?<!\S)[(\[]?\w[.)\]]")
_AFTER_A_STOP = re.compile(r"""(?:(?<=[.!?])|(?<=[.!?]["”’)]))\s+""")


def read_questions(lines: Iterable[Line]) -> Iterator[Item]:
    """A paragraph for each list. A blank line ends one, unless its items stand apart."""
    question, parser = _Question(), _Parser()
    for block in blocks(lines):
        part = block if isinstance(block, InputError) else parser.parse(block)
        if isinstance(part, InputError):
            yield from question.records()
            yield part
            question = _Question()
        elif question.goes_on_with(part):
            question.items += part.items
        else:
            yield from question.records()
            question = part
    yield from question.records()


def list_labels(texts: Iterable[str]) -> list[Label]:
    """The labels that begin these lines, and those that follow on within a line."""
    return [label for text in texts for piece in _pieces(text) if (label := find_label(piece))]


def count_unlabelled(texts: list[str]) -> int:
    """How many of a block's lines are whole sentences with no label, and not instructions."""
    starts = [text for before, text in pairwise([".", *texts]) if is_finished(before)]
    return sum(is_finished(text) and not (find_label(text) or _INSTRUCTION.search(text)) for text in starts)


class _Question:
    """The items of a list, each with its label in front and as its wrapped lines."""

    def __init__(self, where: str = "") -> None:
        self.where = where
        self.items: list[list[str]] = []

    def names(self) -> list[str]:
        return [label.name for item in self.items if (label := find_label(item[0]))]

    def goes_on_with(self, part: "_Question") -> bool:
        ours, theirs = self.names(), part.names()
        if not ours or not theirs or set(ours) & set(theirs) - {""} or len(ours) > MAX_SENTENCES:
            return False
        return len(theirs) == 1 or all(map(is_mark, ours))

    def records(self) -> list[Item]:
        return [Record([unwrap(item) for item in self.items], self.where)] if self.items else []


class _Parser:
    """Reads blocks, and remembers the labels by which it knows a question's choices."""

    def __init__(self) -> None:
        self._recent: list[str] = []
        self._warned = False

    def parse(self, block: list[Line]) -> _Question | InputError:
        question, labels = _Question(block[0].where), list_labels(line.text for line in block)
        for line in block:
            label, items = find_label(line.text), question.items
            if self._is_choices(line.text) or _is_instruction(line, items, labels):
                self._leave_out(line)
            elif label and not (items and _is_initial(label, items, labels)):
                items += [[piece] for piece in _pieces(line.text)]
                self._recent = [*self._recent, *(each.name for each in list_labels([line.text]))][-MAX_SENTENCES:]
            elif not labels:
                items.append([line.text])
            elif items and _runs_on(items[-1][-1], line):
                items[-1].append(line.text)
            else:
                advice = "Give it one, indent it to join it to the line before, or pass --format lines."
                return InputError(f"{line.where}: has no label, unlike the lines round it. {advice}")
        return question

    def _is_choices(self, text: str) -> bool:
        picks = re.findall(r"\w", _CHOICE_LABEL.sub("", text))
        return (
            len(set(picks)) > 2
            and not re.search("[a-z]{2}.*[.!?]$", text[-99:])
            and set(picks) <= set("".join(self._recent))
        )

    def _leave_out(self, line: Line) -> None:
        if not self._warned:
            self._warned = True
            warn(f"{line.where}: left out as a heading or a question's choices, as any others like it will be.")


def _is_instruction(line: Line, items: list[list[str]], labels: list[Label]) -> bool:
    if label := find_label(line.text):  # a question's own number
        alone = sum(each.name.isdecimal() for each in labels) == 1
        return not items and label.name.isdecimal() and alone and bool(_INSTRUCTION.search(label.text))
    if items and labels and _runs_on(items[-1][-1], line):
        return False
    heading = not items and (line.text.endswith(":") or (bool(labels) and not is_finished(line.text)))
    return heading or bool(_INSTRUCTION.search(line.text))


def _is_initial(label: Label, items: list[list[str]], labels: list[Label]) -> bool:
    """Whether a wrapped line merely begins like a label, as "J. Smith" does."""
    if not label.like_an_initial or is_finished(items[-1][-1]):
        return False
    return not any(abs(ord(other.name) - ord(label.name)) == 1 for other in labels if len(other.name) == 1)


def _runs_on(before: str, line: Line) -> bool:
    return not is_finished(before) or line.raw[0].isspace() or line.text[0].islower()


def _pieces(text: str) -> list[str]:
    """Cuts "A. One. B. Two." before each label that is the next after the last."""
    label, starts = find_label(text), [0]
    for gap in _AFTER_A_STOP.finditer(text) if label else ():
        following = find_label(text[gap.end() : gap.end() + 20])
        if label and following and _follows(label.name, following.name):
            label = following
            starts.append(gap.end())
    return [text[start:end].rstrip() for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]


def _follows(name: str, following: str) -> bool:
    if is_mark(name) or is_mark(following):
        return bool(name and following)
    if name.isdecimal() and following.isdecimal():
        return int(following) == int(name) + 1
    return len(name) == len(following) == 1 and ord(following) == ord(name) + 1
