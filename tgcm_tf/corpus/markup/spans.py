"""The place of each sentence in a document's source."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate, pairwise

from tgcm_tf.corpus.markup.alignment import Range, align
from tgcm_tf.corpus.markup.document import Document, Paragraph
from tgcm_tf.corpus.markup.source import Source

_TAGS = r"<!--.*?-->|</?[a-zA-Z][^<>]*>|&#?\w+;"
# For each format, the markup that has words in it but is never shown.
_HIDDEN = {
    "html": re.compile(rf"<(script|style|title)\b.*?</\1>|{_TAGS}", re.DOTALL | re.IGNORECASE),
    "markdown": re.compile(rf"{_TAGS}|\]\([^()]*\)", re.DOTALL),
    "rst": re.compile(r":[\w:.+-]+:(?=`)|<[^<>`]*>(?=`)"),
    "latex": re.compile(r"(?<!\\)%.*|\\(?:cite|ref|label)\w*\{[^{}]*\}|\\[a-zA-Z]+"),
}
_SLACK = 2000  # characters of markup, beyond a few for each that is shown


@dataclass(frozen=True)
class Span:
    """A sentence's place. Lines and columns count from 1, and `end_column` is just past its last character.

    In a Word file, the lines are the paragraph's number and the columns count in its text.
    """

    line: int
    column: int
    end_line: int
    end_column: int


class Locator:
    """Finds a document's sentences in its source, with the markup that touches them."""

    def __init__(self, document: Document) -> None:
        self._document, self.unit = document, document.unit
        self._by_line: dict[int, list[Paragraph]] = {}
        for block in document.blocks:
            if isinstance(block, Paragraph):
                self._by_line.setdefault(block.line, []).append(block)
        self._lines = sorted(self._by_line)
        self._found: dict[int, list[Range | None]] = {}
        self._together: dict[int, list[list[Range | None]]] = {}

    def ranges(self, paragraph: Paragraph) -> list[Range | None]:
        """Where each sentence is in the source's `written` text, or None for one that was not found."""
        if not (source := self._document.source):
            return [None] * len(paragraph.sentences)
        if id(paragraph) not in self._found:
            if self.is_parsed(paragraph):
                self._found[id(paragraph)] = self._parsed(source, paragraph)
            else:
                self._found[id(paragraph)] = self._aligned(source, paragraph)
        return self._found[id(paragraph)]

    def span(self, paragraph: Paragraph, first: int, last: int) -> Span:
        """The span from the start of sentence `first` to the end of sentence `last`."""
        ranges = self.ranges(paragraph)
        if (source := self._document.source) and (start := ranges[first]) and (end := ranges[last]):
            return Span(*_position(source, start[0]), *_position(source, end[1]))
        columns = list(accumulate((len(sentence) + 1 for sentence in paragraph.sentences), initial=1))
        start_and_end = (1, 1) if source else (columns[first], columns[last + 1] - 1)
        return Span(paragraph.line, start_and_end[0], paragraph.line, start_and_end[1])

    def is_parsed(self, paragraph: Paragraph) -> bool:
        """Whether the Markdown parser knows the paragraph's offsets. It does not inside HTML, a table or a fence."""
        node = paragraph.node
        while node and node.parent:
            node = node.parent
        return node is not None and node is getattr(self._document, "tree", None)

    def _parsed(self, source: Source, paragraph: Paragraph) -> list[Range | None]:
        from tgcm_tf.corpus.markup.rewriting import parse_sentences  # slow to import

        margins, text, _, ranges = parse_sentences(self._document, paragraph.node)
        if len(ranges) != len(paragraph.sentences) or len(margins) != paragraph.node.map[1] - paragraph.node.map[0]:
            return self._aligned(source, paragraph)
        starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))

        def offset(place: int) -> int:
            row = bisect_right(starts, place) - 1
            return source.starts[paragraph.line - 1 + row] + len(margins[row]) + place - starts[row]

        return [(offset(start), offset(end)) for start, end in ranges]

    def _aligned(self, source: Source, paragraph: Paragraph) -> list[Range | None]:
        """Finds sentences by their words. Paragraphs on one line are aligned together, to tell equal ones apart."""
        if (line := paragraph.line) not in self._together:
            self._together[line] = self._align(source, self._by_line[line])
        for each, ranges in zip(self._by_line[line], self._together[line], strict=True):
            if each is paragraph and all(ranges):
                return ranges
        return self._align(source, [paragraph])[0]  # such as a footnote, which is read after the text round it

    def _align(self, source: Source, paragraphs: list[Paragraph]) -> list[list[Range | None]]:
        sentences = [sentence for paragraph in paragraphs for sentence in paragraph.sentences]
        start = source.starts[min(line := paragraphs[0].line, len(source.starts)) - 1]
        # The next paragraph may start on this one's last line or, if it is a footnote, before that.
        following = bisect_right(self._lines, line)
        stop = self._lines[following] if following < len(self._lines) else len(source.starts)
        end = source.starts[stop] if stop < len(source.starts) else len(source.written)
        end = max(end, start + 2 * sum(map(len, sentences)) + _SLACK) if self._document.format == "latex" else end
        found = align(sentences, source.written[start:end], _HIDDEN.get(self._document.format))
        ranges = [each and (start + each[0], start + each[1]) for each in found]
        ends = accumulate((len(paragraph.sentences) for paragraph in paragraphs), initial=0)
        return [ranges[first:last] for first, last in pairwise(ends)]


def _position(source: Source, offset: int) -> tuple[int, int]:
    line = max(bisect_right(source.starts, offset), 1)
    return line, offset - source.starts[line - 1] + 1
