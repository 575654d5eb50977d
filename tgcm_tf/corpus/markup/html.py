"""The HTML reader. It gives the text that a browser shows, a paragraph for each block."""

import re
from typing import Any, NamedTuple

from tgcm_tf.corpus.markup.css import hidden_elements
from tgcm_tf.corpus.markup.document import (
    CODE,
    HIDDEN,
    IGNORE_COMMENT,
    Block,
    Document,
    Run,
    Skipped,
    holds_prose,
    paragraph_of,
)
from tgcm_tf.corpus.markup.front_matter import without_front_matter
from tgcm_tf.corpus.markup.numbering import list_markers
from tgcm_tf.corpus.markup.source import Source
from tgcm_tf.errors import InputError

_NEVER_SHOWN = frozenset(
    """title script style template noscript svg canvas iframe object audio video select datalist textarea
    del rt rp annotation annotation-xml""".split()
)
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_ASIDES = _HEADINGS | frozenset("table td th caption nav header footer figcaption dt summary legend".split())
_BLOCKS = _ASIDES | frozenset(
    """html body p div li ul ol menu dd dl blockquote section article main aside figure details dialog form fieldset
    address center hgroup hr pre""".split()
)
_CONTROLS = "button", "label"  # words of a sentence inside a paragraph, and asides elsewhere
_ATOMIC = "code", "kbd", "samp", "tt", "math"
# Browsers read on past these, and libxml2 does not.
_EARLY_END = re.compile(r"</(?:body|html)[ \t]*>", re.IGNORECASE)
_RAW_TEXT = re.compile(r"<!--|<\?|<(?:script|style|textarea|title|pre)(?=[\s>])", re.IGNORECASE)
_PROLOGUE = re.compile(r"\A(?:\s|<![^-][^>]*>|<!--.*?-->)*+", re.DOTALL)  # what comes before the tree


class _Context(NamedTuple):
    """The state that an element inherits from its ancestors."""

    shown: bool = True
    aside: bool = False
    atomic: bool = False
    ignored: bool = False
    heading: bool = False
    item: Any = None


def read_html(source: Source) -> Document:
    return Document(source.name, html_blocks(without_front_matter(source.text), source.name))


def html_blocks(text: str, name: str, first_line: int = 1) -> list[Block]:
    """The blocks of a page, or of a fragment that starts on `first_line` of a file."""
    from lxml import etree  # slow to import

    if unclosed := _unclosed(text):
        line = first_line + text.count("\n", 0, unclosed.start())
        error = InputError(f"{name}, line {line}: {unclosed[0]} is never closed, so it hides prose.")
        return [*html_blocks(text[: unclosed.start()], name, first_line), error]
    parser = etree.HTMLParser(encoding="utf-8", remove_pis=True, huge_tree=True, no_network=True)
    root = etree.fromstring(_EARLY_END.sub("<hr>", text).encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        return [
            InputError(f"{name}, line {first_line + fatal[0].line - 1}: not valid HTML ({fatal[0].message.strip()}).")
        ]
    if root is None:
        return []
    page = _Page(name, first_line, hidden_elements(root))
    for comment in root.itersiblings(preceding=True):
        page.ignore_next |= bool(IGNORE_COMMENT.search(comment.text or ""))
    page.skip_lines(_PROLOGUE.findall(text)[0])
    handlers = {"start": page.start, "end": page.end, "comment": page.comment}
    for event, element in etree.iterwalk(root, tuple(handlers)):
        handlers[event](element)
    return page.blocks


def _unclosed(text: str) -> re.Match[str] | None:
    """A comment or an element of raw text that runs to the end, and so swallows prose."""
    position = 0
    while opened := _RAW_TEXT.search(text, position):
        closer = {"<!--": "-->", "<?": ">"}.get(opened[0], f"</{opened[0][1:]}")
        if not (closed := re.compile(re.escape(closer), re.IGNORECASE).search(text, opened.end() - 2)):
            return opened if holds_prose(re.sub(r"<[^<>]*>", "\n\n", text[opened.end() :].lstrip(">"))) else None
        position = closed.end()
    return None


class _Page:
    """Collects blocks during a walk over the tree."""

    def __init__(self, name: str, first_line: int, hidden: set[Any]) -> None:
        self.blocks: list[Block] = []
        self.ignore_next = False
        self._name, self._offset, self._hidden = name, first_line - 1, hidden
        self._contexts = [_Context()]
        self._runs: list[Run] = []
        self._markers: dict[Any, str] = {}  # of the list items whose text is yet to come
        self._line, self._has_text, self._after_break = 1, False, False
        self._first_line: int | None = None  # of the paragraph that is being collected

    def start(self, element: Any) -> None:
        self._line = max(self._line, element.sourceline or 0)
        tag, context = element.tag, self._contexts[-1]
        if context.shown and element in self._hidden:
            self.blocks += [Skipped(HIDDEN)] if "".join(element.itertext()).strip() else []
        context = context._replace(shown=context.shown and tag not in _NEVER_SHOWN and element not in self._hidden)
        # Two line breaks in a row part paragraphs, as in mail and old pages.
        if context.shown and (_is_block(element) or (tag == "br" and self._after_break)):
            self._end_paragraph()
            self._first_line = self._line if tag in ("p", "li") else None
            # A comment before a wrapper is for the first paragraph in it, and one before a list is for all of it.
            if self.ignore_next and tag not in ("html", "body", "div", "section", "article", "main"):
                context, self.ignore_next = context._replace(ignored=True), False
            if tag == "pre":
                self.blocks.append(Skipped(CODE))
            if tag in ("ol", "ul"):
                self._markers |= zip(element.iterfind("li"), list_markers(tag, element.attrib), strict=False)
            item = element if tag == "li" else context.item
            aside = context.aside or tag in (*_ASIDES, *_CONTROLS)
            context = context._replace(shown=tag != "pre", aside=aside, heading=tag in _HEADINGS, item=item)
        self._contexts.append(context._replace(atomic=context.atomic or tag in _ATOMIC))
        self._add(" " if tag == "br" else element.text, tag == "br")
        self._after_break |= tag == "br"

    def end(self, element: Any) -> None:
        if self._contexts[-1].shown and _is_block(element):
            self._end_paragraph()
        self._contexts.pop()
        self._add(element.tail)

    def comment(self, element: Any) -> None:
        self.ignore_next |= bool(IGNORE_COMMENT.search(element.text or ""))
        self.skip_lines(element.text or "")
        self._add(element.tail)

    def skip_lines(self, text: str) -> None:
        self._line += text.count("\n")

    def _add(self, text: str | None, is_break: bool = False) -> None:
        if text and (context := self._contexts[-1]).shown:
            self._runs.append(Run(text, context.atomic and not text.isspace(), is_break))
            if visible := text.lstrip():
                self._first_line = self._first_line or self._line + text.count("\n", 0, -len(visible))
                self._has_text, self._after_break = True, False
        self.skip_lines(text or "")

    def _end_paragraph(self) -> None:
        context = self._contexts[-1]
        if self._has_text:
            line, item = self._offset + (self._first_line or 1), context.item
            keys = {} if item is None else {"list_key": item.getparent(), "item_key": item}
            keys |= {"number": self._markers.pop(item, ""), "heading": context.heading}
            ignored, self.ignore_next = context.ignored or self.ignore_next, False
            where = f"{self._name}, line {line}"
            self.blocks += paragraph_of(self._runs, where, line, aside=context.aside, ignored=ignored, **keys)
        self._runs, self._has_text, self._first_line = [], False, None


def _is_block(element: Any) -> bool:
    if element.tag in _CONTROLS:
        return element.getparent().tag not in ("p", "li")
    return element.tag in _BLOCKS or (element.tag == "math" and element.get("display") == "block")
