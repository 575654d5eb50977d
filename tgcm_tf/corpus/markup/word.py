"""The Word (`.docx`) reader. It keeps tables, text boxes, notes, headers and footers apart from the body text."""

import re
from collections.abc import Iterator
from typing import IO, Any

from tgcm_tf.corpus.markup.document import CODE, HIDDEN, IGNORE_COMMENT, Block, Document, Run, Skipped, paragraph_of
from tgcm_tf.corpus.markup.numbering import WordMarkers
from tgcm_tf.corpus.markup.word_text import REMOVED, ParagraphText, Styles, W, is_on, shown_children, value
from tgcm_tf.errors import InputError

_CODE_STYLE = re.compile(r"(?:source ?)?code(?: ?(?:block|listing|sample))?|(?:html )?preformatted(?: text)?|macro.*")
_ASIDE_STYLE = re.compile(r"(?:.*[ _-])?(?:heading|(?:sub)?title|caption|toc|bibliography) ?\d*|author|date")


class WordDocument(Document):
    """A Word file's blocks, and the `package` that python-docx opened."""

    def __init__(self, name: str, package: Any) -> None:
        super().__init__(name, [], "paragraph")
        self.package = package


def read_word(file: IO[bytes], name: str) -> WordDocument:
    """Reads a Word file. Paragraphs outside tables are numbered from 1, and an aside has the number before it."""
    import docx  # slow to import

    document = WordDocument(name, docx.Document(file))
    document.blocks += _Reader(document.package, document).blocks()
    return document


class _Reader:
    def __init__(self, package: Any, document: Document) -> None:
        from docx.oxml import parse_xml

        self._body, self._where, self._styles = package.element.body, document.where, Styles(package.styles.element)
        self._ignoring = {str(each.comment_id) for each in package.comments if IGNORE_COMMENT.search(each.text)}
        related = [each for each in package.part.rels.values() if not each.is_external]
        kinds = "/header", "/footer", "/footnotes", "/endnotes"
        parts = [parse_xml(each.target_part.blob) for each in related if each.reltype.endswith(kinds)]
        self._margins = [part for part in parts if not part.tag.endswith("notes")]
        self._notes = {(f"{note.tag}Reference", note.get(f"{W}id")): note for part in parts for note in part}
        self._number, self._lists, self._element = 0, 0, None
        numbering = next((each.target_part.blob for each in related if each.reltype.endswith("/numbering")), None)
        self._markers = WordMarkers(numbering and parse_xml(numbering))
        self._items: list[tuple[int, int]] = []  # the level and the number of each item that the next may be inside
        self._carried: list[Run] = []  # the text of paragraphs whose mark is deleted or hidden

    def blocks(self) -> Iterator[Block]:
        yield from self._story(self._body, aside=False)
        self._number = 0
        for part in self._margins:
            yield from self._story(part, aside=True)

    def _story(self, container: Any, aside: bool) -> Iterator[Block]:
        """The blocks of the body, a table, a text box or a note."""
        for child in shown_children(container):
            if child.tag == f"{W}p":
                yield from self._paragraph(child, aside)
            elif child.tag == f"{W}altChunk":
                cause = "is followed by an embedded file. Open the document in Word and save it again."
                yield InputError(f"{self._where(max(self._number, 1))}: {cause}")
            else:
                yield from self._story(child, aside or child.tag == f"{W}tbl")

    def _paragraph(self, paragraph: Any, aside: bool) -> Iterator[Block]:
        self._number += not aside
        holders = {each.tag for each in paragraph.iterancestors()}
        if f"{W}body" in holders and f"{W}txbxContent" not in holders:
            self._element = paragraph
        text, number = ParagraphText(paragraph, self._styles), max(self._number, 1)
        names = [(value(style, "name") or "").lower() for style in self._styles.of(paragraph)]
        is_heading = self._styles.setting(paragraph, "outlineLvl") not in (None, "9")
        is_heading |= any(map(_ASIDE_STYLE.fullmatch, names))
        runs, self._carried = self._carried + text.runs, []
        if not is_heading and _runs_into_the_next(paragraph):
            self._carried = runs
        elif any(map(_CODE_STYLE.fullmatch, names)):
            yield Skipped(CODE)
        elif any(run.text.strip() for run in runs):
            comments = {each.get(f"{W}id") for each in paragraph.iter(f"{W}commentReference")}
            keys = {} if aside else self._list_keys(paragraph, is_heading)
            numbering, level = (self._styles.setting(paragraph, f"numPr/{name}") for name in ("numId", "ilvl"))
            keys["number"] = self._markers.next(numbering, int(level or 0))
            fields = {"aside": aside or is_heading, "ignored": bool(comments & self._ignoring), **keys}
            yield from paragraph_of(
                runs, self._where(number), number, heading=is_heading, element=self._element, **fields
            )
        if text.has_hidden_text:
            yield Skipped(HIDDEN)
        carried, self._carried = self._carried, []
        for story in text.stories:
            yield from self._story(self._notes.pop((story.tag, story.get(f"{W}id")), story), aside=True)
        self._carried = carried

    def _list_keys(self, paragraph: Any, is_heading: bool) -> dict[str, Any]:
        """Word has no lists, only numbered paragraphs. Neighbours with the same numbering and parent make one."""
        numbering = self._styles.setting(paragraph, "numPr/numId")
        if is_heading or numbering in (None, "0"):
            self._lists, self._items = self._lists + 1, []
            return {}
        level = int(self._styles.setting(paragraph, "numPr/ilvl") or 0)
        parents = [item for item in self._items if item[0] < level]
        self._items = [*parents, (level, self._number)]
        return {"list_key": (self._lists, numbering, level, *parents), "item_key": self._number}


def _runs_into_the_next(paragraph: Any) -> bool:
    """Whether its mark is deleted or hidden, and a paragraph follows that Word then joins to it."""
    removed = any(paragraph.find(f"{W}pPr/{W}rPr/{tag}") is not None for tag in REMOVED)
    following = next(paragraph.itersiblings(f"{W}p", f"{W}tbl", f"{W}sdt"), None)
    return (removed or is_on(value(paragraph, "pPr/rPr/vanish"))) and getattr(following, "tag", "") == f"{W}p"
