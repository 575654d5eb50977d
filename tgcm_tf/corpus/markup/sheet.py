"""An exam sheet's lines as they are shown, from plain text, Markdown, HTML or Word."""

import html
import re
from collections.abc import Iterable, Iterator

from tgcm_tf.corpus.exams.labels import find_label
from tgcm_tf.corpus.markup.document import Document, Paragraph
from tgcm_tf.corpus.markup.front_matter import without_front_matter
from tgcm_tf.corpus.markup.numbering import list_markers
from tgcm_tf.corpus.markup.source import Source
from tgcm_tf.corpus.text.lines import Line
from tgcm_tf.corpus.text.plain import with_every_line_end
from tgcm_tf.errors import InputError

_BREAK = re.compile(r"</?(?:br|p|div|details|summary|h[1-6])\b[^<>]*>", re.IGNORECASE)
_INLINE = re.compile(
    r"</?(?:[biu]|em|strong|span)(?: [^<>]*)?>|<!--.*?-->|\[\d점\]|(?<=\S)\*\*|\*\*(?=[^\s*])|^(?:> ?)+"
)


class SheetText(Document):
    """A sheet in plain text or Markdown. It has lines, and no blocks."""

    def __init__(self, source: Source) -> None:
        super().__init__(source.name, [])
        lines = without_front_matter(source.text).split("\n")
        self.lines = [Line(raw, source.name, number) for number, raw in enumerate(lines, 1)]


def without_markup(lines: Iterable[Line]) -> Iterator[Line]:
    """Takes off the tags, entities, emphasis and escapes that question banks store with their text."""
    markers: list[Iterator[str]] = []  # of each list that is open

    def marked(tag: re.Match[str]) -> str:
        if tag[2].lower() == "li":
            return "" if tag[1] else f"<br>{next(markers[-1]) if markers else '-'} "
        if tag[1]:
            del markers[-1:]
        else:
            markers.append(list_markers(tag[2].lower(), dict(re.findall(r"(type|start)=\W?(\w+)", tag[0]))))
        return "<br>"

    for line in with_every_line_end(lines):
        raw = re.sub(r"(?i)<summary\b[^<>]*>[^<>]*</summary>", "<br>Answer:<br>", line.raw)
        raw = re.sub(r"\\(?=[!-/:-@\[-`])", "", _INLINE.sub("", re.sub(r"(?i)<(/?)([ou]l|li)\b[^<>]*>", marked, raw)))
        texts = [re.sub(r"&#?\w+;", lambda found: html.unescape(found[0]), text) for text in _BREAK.split(raw)]
        shown = texts if len(texts) == 1 else [text.strip() for text in texts if text.strip()]
        yield from (line._replace(raw=re.sub(r"^#+ (?=\d+[.)] )", "", text)) for text in shown)


def sheet_lines(document: Document) -> Iterator[Line]:
    """A sheet's lines. In HTML and Word, each paragraph gets a blank line and its automatic number before it."""
    if isinstance(document, SheetText):
        yield from without_markup(document.lines)
    for block in document.blocks:
        if isinstance(block, InputError):
            raise block
        if isinstance(block, Paragraph):
            first, *rest = filter(None, (" ".join(text.split()) for text in block.lines or block.sentences))
            typed = find_label(first) and not rest
            for text in "", first if typed else f"{block.number} {first}".lstrip(), *rest:
                yield Line(text, document.name, block.line)
