"""The paragraphs and lists of HTML and Word files. A list is one paragraph, whose items are its sentences."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import IO, Any, NamedTuple

from tgcm_tf.core.errors import InputError
from tgcm_tf.core.paragraphs import as_line
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.lines import Line, trimmed
from tgcm_tf.corpus.plain import prose
from tgcm_tf.corpus.records import SILENCER, Item, Record, attempt

LARGEST_DOCUMENT = 10_000_000  # characters of Markdown or HTML

_NOT_TEXT = """
    head script style template noscript svg math pre table h1 h2 h3 h4 h5 h6 nav header footer figcaption dt summary
    button select textarea label legend iframe object audio video del rt
""".split()
_BLOCKS = "p div li ul ol dd dl blockquote section article main aside figure details form address hr body".split()
_NOT_PROSE_STYLE = re.compile(r"heading|title|caption|toc|code|preformatted|macro|bibliography|^author$|^date$", re.I)
_RUNS = ".//w:r[not(ancestor::w:del | ancestor::w:moveFrom | ancestor::w:txbxContent | w:rPr/w:vanish)]"


class _Text(NamedTuple):
    """A paragraph, or part of an `item` in a `list`."""

    text: str
    where: str
    list: Any = None
    item: Any = None
    silenced: bool = False


def whole_text(pieces: Iterable[Line]) -> str:
    """A document's text, within the limit."""
    parts: list[str] = []
    size = 0
    for piece in pieces:
        if piece.unreadable:
            raise InputError(f"{piece.where}: {piece.problem}")
        if (size := size + len(piece.raw)) > LARGEST_DOCUMENT:
            raise InputError(f"{piece.source}: a document is over {LARGEST_DOCUMENT:,} characters. Split it.")
        parts.append(piece.raw if parts else "\n" * (piece.number - 1) + piece.raw.removeprefix("\ufeff"))
    return "".join(parts)


def read_html(text: str, source: str) -> Iterator[Item]:
    """The text of each block. Headings, code, tables, menus and hidden parts have none."""
    from lxml import etree

    parser = etree.HTMLParser(encoding="utf-8", remove_pis=True, huge_tree=True, no_network=True)
    root = etree.fromstring(text.encode(), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise InputError(f"{source}, line {fatal[0].line}: not valid HTML ({fatal[0].message.strip()}).")
    if root is None:
        return iter(())
    parts: list[str] = []
    texts, line, items, after_break = [], 1, [(None, None)], False
    silenced = any(SILENCER.search(each.text or "") for each in root.itersiblings(preceding=True))
    for event, element in (walk := etree.iterwalk(root, ("start", "end", "comment"))):
        if event == "comment":
            silenced |= bool(SILENCER.search(element.text or ""))
            parts.append(element.tail or "")
            after_break &= not parts[-1].strip()
            continue
        left_out = element.tag in _NOT_TEXT or "hidden" in element.attrib
        # Two breaks in a row part paragraphs, as in mail and old pages.
        if (
            element.tag in _BLOCKS
            or re.fullmatch(r"h\d|pre|table|dt", element.tag)
            or (after_break and element.tag == "br")
        ):
            texts.append(_Text("".join(parts), f"{source}, line {line}", *items[-1], silenced))
            silenced &= not texts[-1].text.strip()
            parts, line = [], element.sourceline if event == "start" else line
        if element.tag == "li":
            items = [*items, (element.getparent(), element)] if event == "start" else items[:-1]
        if event == "end":
            parts.append(element.tail or "")
        elif left_out:
            walk.skip_subtree()
        else:
            parts.append(" " if element.tag == "br" else element.text or "")
        after_break = event == "end" and element.tag == "br" and not (element.tail or "").strip()
    return _records(texts)


def read_word(file: IO[bytes], source: str, choices: Choices) -> Iterator[Item]:
    """The body's paragraphs, with tracked changes accepted. Each is numbered among all that are not in tables."""
    import docx  # slow to import
    from docx.enum.style import WD_STYLE_TYPE

    if choices.has_columns:
        raise InputError(f"{source}: is a Word file, which has no columns to name.")
    document = docx.Document(file)

    @cache
    def styles(name: str | None) -> list[Any]:
        """A style and those that it is based on."""
        found: list[Any] = [document.styles.get_by_id(name, WD_STYLE_TYPE.PARAGRAPH)]
        while found[-1] is not None and len(found) < 10:
            found.append(found[-1].base_style)
        return [style for style in found if style is not None]

    texts: list[_Text] = []
    lists, silencers = 0, {str(each.comment_id) for each in document.comments if SILENCER.search(each.text)}
    paragraphs = document.element.body.xpath(".//w:p[not(ancestor::w:tbl | ancestor::w:txbxContent)]")
    for number, paragraph in enumerate(paragraphs, 1):
        chain = styles(paragraph.style)
        setting = partial(_setting, [paragraph, *(style.element for style in chain)])
        text, where = "".join(run.text for run in paragraph.xpath(_RUNS)), f"{source}, paragraph {number}"
        silenced = bool(silencers and silencers.intersection(paragraph.xpath(".//w:commentReference/@w:id")))
        if setting("w:outlineLvl") not in ("", "9") or any(_NOT_PROSE_STYLE.search(each.name or "") for each in chain):
            lists += 1
        elif (numbering := setting("w:numPr/w:numId")) not in ("", "0"):
            level = setting("w:numPr/w:ilvl") or "0"
            parent = next((each.item for each in texts[:-200:-1] if each.list and each.list[2] < level), None)
            texts.append(_Text(text, where, (lists, numbering, level, parent), number, silenced))
        elif text.strip():
            lists += 1
            texts.append(_Text(text, where, silenced=silenced))
    return _records(texts)


def _setting(elements: list[Any], name: str) -> str:
    return next((found[0] for each in elements if (found := each.xpath(f"w:pPr/{name}/@w:val"))), "")


def _records(texts: list[_Text]) -> Iterator[Item]:
    found: dict[Any, list[_Text]] = {}
    for index, each in enumerate(texts):
        if text := trimmed(as_line(each.text)):
            found.setdefault(index if each.list is None else each.list, []).append(each._replace(text=text))
    for parts in found.values():
        yield attempt(_record, parts)


def _record(parts: list[_Text]) -> Record:
    first, silenced = parts[0], any(part.silenced for part in parts)
    if first.list is None:
        return replace(prose(first.text, first.where), silenced=silenced)
    items: dict[Any, list[_Text]] = {}
    for part in parts:
        items.setdefault(part.item, []).append(part)
    texts = [" ".join(part.text for part in item) for item in items.values()]
    return Record(texts, first.where, items=[item[0].where for item in items.values()], silenced=silenced)
