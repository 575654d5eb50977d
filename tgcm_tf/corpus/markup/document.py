"""A document as a list of blocks. Each block is a paragraph, something skipped for a named cause, or an error."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from tgcm_tf.core.paragraphs import MAX_BYTES, as_line, too_large
from tgcm_tf.corpus.markup.source import Source
from tgcm_tf.corpus.places import Place
from tgcm_tf.corpus.records import Item, Record
from tgcm_tf.corpus.text.lines import trimmed
from tgcm_tf.corpus.text.sentences import is_finished, sentence_spans, split_sentences
from tgcm_tf.errors import InputError

# The comment that keeps `tgcm review` from a paragraph.
IGNORE_COMMENT = re.compile(r"\btgcm[:\s-]{1,3}ignore\b", re.IGNORECASE)
# Why a block is skipped, in the words of a review's summary.
CODE, HIDDEN, NOT_PROSE, IGNORED = "code or mathematics", "hidden", "not prose", "ignored by a comment"


class Run(NamedTuple):
    """Visible text. An `atomic` run, such as code or a formula, has no sentence boundary inside it."""

    text: str
    atomic: bool = False
    is_break: bool = False


class Paragraph(NamedTuple):
    """A paragraph of a document.

    Attributes:
        sentences: Its visible text.
        line: Its first line or, in a Word file, its number.
        aside: Whether it is outside the main text, as headings, table cells and footnotes are. Only review reads it.
        ignored: Whether a comment asks that it not be reviewed.
        list_key, item_key: Equal for the paragraphs of one list and of one item. None outside a list.
        number: The number of its item as written, such as `3.`.
        node: Its node in a Markdown syntax tree, if its sentences can be moved.
        lines: Its text, cut at its line breaks.
        heading: Whether it is a heading, and so starts a section.
        element: The paragraph of a Word file's body that holds it or, for a note or a header, is nearest.
    """

    sentences: list[str]
    line: int
    aside: bool = False
    ignored: bool = False
    list_key: Hashable = None
    item_key: Hashable = None
    number: str = ""
    node: Any = None
    lines: Sequence[str] = ()
    heading: bool = False
    element: Any = None


class Skipped(NamedTuple):
    """A block that is not read, and why."""

    cause: str


Block = Paragraph | Skipped | InputError


@dataclass
class Document:
    """A file's blocks in order.

    Attributes:
        unit: What a paragraph's `line` counts.
        source, format: The text of a text file, and the name of the reader that read it.
        can_be_rewritten: Whether `rewrite` can write it back in a new order.
    """

    name: str
    blocks: list[Block]
    unit: str = "line"
    source: Source | None = None
    format: str = ""
    can_be_rewritten: bool = False

    def where(self, line: int) -> Place:
        return Place(self.name, self.unit, line)

    def records(self) -> Iterator[Item]:
        """The main text. A list is one record, whose sentences are its items."""
        groups: dict[Hashable, list[Any]] = {}
        for index, block in enumerate(self.blocks):
            if isinstance(block, InputError):
                groups[index] = [block]
            elif isinstance(block, Paragraph) and not block.aside:
                groups.setdefault(index if block.list_key is None else (block.list_key,), []).append(block)
        return (group[0] if isinstance(group[0], InputError) else self._record(group) for group in groups.values())

    def _record(self, paragraphs: list[Paragraph]) -> Record:
        first, where = paragraphs[0], self.where(paragraphs[0].line)
        if first.list_key is None:
            return Record(first.sentences, where, nodes=[first.node] if first.node else [])
        items: dict[Hashable, list[Paragraph]] = {}
        for paragraph in paragraphs:
            items.setdefault(paragraph.item_key, []).append(paragraph)
        texts = [_joined([sentence for each in item for sentence in each.sentences]) for item in items.values()]
        if not first.node:
            return Record(texts, where, is_list=True)
        markers = [item[0].number for item in items.values()]
        written = [f"{marker} {text}" for marker, text in zip(markers, texts, strict=True)]
        labels = [marker[:-1] for marker in markers]
        labels = labels if len(set(labels) - {""}) == len(labels) else []
        return Record(texts, where, written=written, labels=labels, is_list=True, nodes=list(items))


def _joined(sentences: list[str]) -> str:
    return "".join(each if each.endswith(("。", "！", "？")) else f"{each} " for each in sentences).rstrip()


def paragraph_of(runs: Sequence[Run], where: str, line: int, **fields: Any) -> list[Block]:
    """The paragraph that these runs make, its refusal if it is too large, or nothing if it is blank."""
    text = "".join(run.text for run in runs)
    if len(text) > MAX_BYTES:
        return [too_large(where)]
    sentences = [sentence for start, end in spans_of(runs) if (sentence := trimmed(as_line(text[start:end])))]
    lines = ["".join(run.text for run in each) for ends, each in groupby(runs, lambda run: run.is_break) if not ends]
    return [Paragraph(sentences, line, lines=lines, **fields)] if sentences else []


def spans_of(runs: Sequence[Run]) -> list[tuple[int, int]]:
    """Where each sentence starts and ends in the joined text of the runs."""
    return sentence_spans("".join(_as_word(run.text) if run.atomic else run.text for run in runs))


def _as_word(text: str) -> str:
    """A stand-in of the same length, which can begin or end a sentence. One capital alone would be an initial."""
    word = "7" if len(text) == 1 else ("x" * len(text)).capitalize()
    return word[:-2] + '."' if text.endswith(".$") else word


def is_prose(sentences: Sequence[str]) -> bool:
    """Whether there are several sentences that end as sentences do, unlike an address or a column of names."""
    return len(sentences) > 1 and 2 * sum(map(is_finished, sentences)) >= len(sentences)


def holds_prose(text: str) -> bool:
    """Whether any run of lines between blank ones is prose that starts with a word, as code comments do not."""
    parts = (part.strip()[:2000] for part in re.split(r"\n\s*\n", text))
    return any(re.match(r"[*_\[\"“]*\w", part) and is_prose(split_sentences(part)) for part in parts)
