"""Moving and removing sentences in the source of any text document, with no other byte changed."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tgcm_tf.corpus.formats import parse_document
from tgcm_tf.corpus.markup.document import Document, Paragraph
from tgcm_tf.corpus.markup.rewriting import is_parted, moved_sentences, try_in_halves
from tgcm_tf.corpus.markup.source import Source
from tgcm_tf.corpus.markup.spans import Locator
from tgcm_tf.errors import InputError

_GAP = re.compile(r"(?:\s|(?<=\n)[ \t]*>[ \t>]*|\\(?=[\r\n])|<br\s*/?>|&nbsp;|~)*", re.IGNORECASE)
_BEFORE_BLOCK, _AFTER_BLOCK = re.compile(r"[ \t]*(?:<p>)?"), re.compile(r"(?:</p>)?[ \t]*(?:\r\n?|\n|\Z)")
_BLANK_LINE = re.compile(r"[ \t]*(?:\r\n?|\n)")
_TEMPLATE = re.compile(r"\{%.*?%\}|\{\{[<%]", re.DOTALL)


class Edit(NamedTuple):
    """A paragraph, and the indices of its sentences that stay, in their new order."""

    paragraph: Paragraph
    order: list[int]


class _Splice(NamedTuple):
    start: int
    end: int
    text: str
    edit: Edit


def edit(document: Document, source: Source, edits: Sequence[Edit]) -> tuple[str, list[tuple[int, str]], list[Edit]]:
    """Makes each edit after which the source, parsed again, has the same blocks but for that edit.

    Returns:
        The new source, the line and the source of each removed sentence, and the edits that would break markup.
    """
    locator, made = Locator(document), list[_Splice]()

    def attempt(batch: list[_Splice]) -> bool:
        if is_sound := _parses_as_expected(document, source, made + batch):
            made.extend(batch)
        return is_sound

    try_in_halves(attempt, [splice for each in edits if (splice := _splice(document, source, locator, each))])
    removed = [
        (locator.span(paragraph, index, index).line, source.written[found[0] : found[1]])
        for *_, (paragraph, order) in sorted(made, key=lambda splice: splice.start)
        for index, found in enumerate(locator.ranges(paragraph))
        if found and index not in order
    ]
    done = {id(splice.edit) for splice in made}
    return _spliced(source.written, made), removed, [each for each in edits if id(each) not in done]


def _splice(document: Document, source: Source, locator: Locator, change: Edit) -> _Splice | None:
    paragraph, order = change
    ranges, text = [found for found in locator.ranges(paragraph) if found], source.written
    if len(ranges) < len(paragraph.sentences):
        return None
    sentences = [text[start:end] for start, end in ranges]
    gaps = [text[end:start] for (_, end), (start, _) in pairwise(ranges)]
    gone = [index for index in range(len(sentences)) if index not in order]
    if locator.is_parsed(paragraph):
        is_safe = moved_sentences(document, paragraph.node, [*order, *gone]) is not None
    else:
        is_safe = not (is_parted(sentences) or any(map(_TEMPLATE.search, sentences)))
    if not (is_safe and all(map(_GAP.fullmatch, gaps))):
        return None
    if not order:
        return _without_lines(source, locator.span(paragraph, 0, 0).line, ranges[0][0], ranges[-1][1], change)
    for index in reversed(gone):
        # Drop one of the gaps beside the sentence. Keep a line break if possible, so that other lines do not change.
        sides = range(max(index - 1, 0), min(index + 1, len(gaps)))
        if "<" in gaps.pop(min(sides, key=lambda at: ("<" in gaps[at], "\n" in gaps[at]))):
            return None
    new = "".join(sentences[index] + gap for index, gap in zip(order, [*gaps, ""], strict=True))
    return _Splice(ranges[0][0], ranges[-1][1], new, change)


def _without_lines(source: Source, line: int, start: int, end: int, change: Edit) -> _Splice | None:
    """Removes a paragraph that has its lines to itself, and the blank line before it."""
    text, first = source.written, source.starts[line - 1]
    if not (_BEFORE_BLOCK.fullmatch(text, first, start) and (after := _AFTER_BLOCK.match(text, end))):
        return None
    if ("<p>" in text[first:start]) != ("</p>" in after[0]):
        return None
    above = source.starts[max(line - 2, 0)]
    return _Splice(above if _BLANK_LINE.fullmatch(text, above, first) else first, after.end(), "", change)


def _spliced(text: str, splices: list[_Splice]) -> str:
    parts, position = list[str](), 0
    for start, end, new, _ in sorted(splices, key=lambda splice: splice.start):
        parts += text[position:start], new
        position = end
    return "".join(parts) + text[position:]


def _parses_as_expected(document: Document, source: Source, splices: list[_Splice]) -> bool:
    try:
        again = parse_document(Source(source.name, _spliced(source.written, splices)), document.format)
    except InputError:
        return False
    return _outline(again, {}) == _outline(document, {id(each.edit.paragraph): each.edit.order for each in splices})


def _outline(document: Document, orders: dict[int, list[int]]) -> list[object]:
    """The kind and the visible text of each block, with the sentences of some paragraphs in new orders."""
    outline: list[object] = []
    for block in document.blocks:
        if not isinstance(block, Paragraph):
            outline.append(type(block))
        elif order := orders.get(id(block), range(len(block.sentences))):
            text = "".join("".join(block.sentences[index] for index in order).split())
            outline.append((text, block.aside, block.ignored, block.list_key is None, block.number))
    return outline
