"""The Markdown reader. It sorts the nodes of the syntax tree into paragraphs and skipped blocks."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from tgcm_tf.core.paragraphs import MAX_BYTES, too_large
from tgcm_tf.corpus.markup.document import (
    CODE,
    IGNORE_COMMENT,
    Block,
    Document,
    Paragraph,
    Skipped,
    holds_prose,
    paragraph_of,
)
from tgcm_tf.corpus.markup.html import html_blocks
from tgcm_tf.corpus.markup.markdown_inline import parse_inline
from tgcm_tf.corpus.markup.markdown_syntax import MAX_NESTING, parse_blocks
from tgcm_tf.corpus.markup.source import Source
from tgcm_tf.errors import InputError

_IGNORE = re.compile(rf"(?:<!--|\{{/\*)\s*{IGNORE_COMMENT.pattern}", re.IGNORECASE)
_ONLY_COMMENTS = re.compile(r"(?:\s*(?:<!--(?:(?!-->).)*+-->|\{/\*(?:(?!\*/).)*+\*/\}))+\s*", re.DOTALL)
# MyST and R Markdown write notes and figures as fences, whose content is Markdown.
_PROSE_FENCE = re.compile(
    r"\{(?:note|tip|hint|warning|caution|attention|danger|error|important|seealso|admonition|dropdown|margin|sidebar"
    r"|topic|epigraph|figure|card|tab-set|tab-item|grid[\w-]*|version\w+|deprecated|block2?|asis|theorem|proof)\b"
)
_FENCE_OPTION = re.compile(r"^:[\w-]+:.*", re.MULTILINE)
_MAX_FENCE_DEPTH = 8


class MarkdownDocument(Document):
    """A Markdown file: its blocks, and the source and syntax tree that `rewrite` needs.

    Args:
        source: The file's text.
        offset: The lines above it, if it is the inside of another document's fence.
        depth: How many such fences it is inside.
    """

    source: Source

    def __init__(self, source: Source, offset: int = 0, depth: int = 0) -> None:
        self.mdx, self._offset = source.name.lower().endswith((".mdx", ".mdx.gz")), offset
        self.tree, self.env = parse_blocks(source.text, self.mdx)
        self._depth, self._fences = depth, list[str]()
        super().__init__(source.name, [], source=source, can_be_rewritten=True)
        self.blocks += self._children(self.tree, aside=False, ignored=False)

    def inline_source(self, paragraph: Any) -> tuple[list[str], str]:
        """The prefix of each line of a paragraph, such as `> `, and the text after the prefixes."""
        lines, parsed = self.source.lines[slice(*paragraph.map)], paragraph.children[0].content.split("\n")
        # The parser drops a line that has only white space of another kind than spaces and tabs.
        lines = lines if len(lines) == len(parsed) else parsed
        columns = [len(line.rstrip()) - len(text.strip()) for line, text in zip(lines, parsed, strict=True)]
        margins = [line[:column] for line, column in zip(lines, columns, strict=True)]
        return margins, "\n".join(line[column:] for line, column in zip(lines, columns, strict=True))

    def _children(self, parent: Any, aside: bool, ignored: bool) -> Iterator[Block]:
        after_comment, previous = False, None
        for node in parent.children:
            if node.type == "code_block" and previous in ("admonition", "marker", "html_block"):
                yield from self._indented(node, ignored or after_comment)
            else:
                yield from self._node(node, aside or node.type.startswith("footnote"), ignored or after_comment)
            previous, text = node.type, node.content if node.type in ("html_block", "marker") else ""
            if node.type != "marker" or not after_comment:
                after_comment = bool(_IGNORE.search(text) and _ONLY_COMMENTS.fullmatch(text))

    def _node(self, node: Any, aside: bool, ignored: bool) -> Iterator[Block]:
        if node.type == "paragraph":
            yield from self._paragraph(node, aside, ignored)
        elif node.type == "inline":  # of a heading, a table's cell, a title or a term
            yield from self._text(
                node.content, node, aside=True, ignored=ignored, heading=node.parent.type == "heading"
            )
        elif node.type == "fence":
            yield from self._fence(node, ignored)
        elif node.type == "verbatim" and node.content[0] == "$" and holds_prose(node.content.partition("\n\n")[2]):
            yield InputError(f"{self.where(self._line(node))}: this $$ is not closed before the prose that follows.")
        elif node.type in ("code_block", "verbatim"):
            yield Skipped(CODE)
        elif node.type == "html_block":
            yield from _marked(html_blocks(node.content, self.name, self._line(node)), aside, ignored)
        elif node.type == "marker":  # a container's title, or a sentence that only starts like a marker
            if node.content[0] in ":/%+" and holds_prose(text := node.content.lstrip(":/%+ ")):
                yield from self._text(text, node, aside=True, ignored=ignored)
        elif node.level >= MAX_NESTING - 1:
            yield InputError(f"{self.where(self._line(node))}: is nested too deeply to read.")
        else:
            yield from self._children(node, aside, ignored)

    def _paragraph(self, node: Any, aside: bool, ignored: bool) -> list[Block]:
        fields = {"aside": aside, "ignored": ignored, "node": node}
        if (item := node.parent).type == "list_item":
            fields |= {"list_key": item.parent, "item_key": item, "number": item.info + item.markup}
        return self._text(self.inline_source(node)[1], node, **fields)

    def _text(self, source: str, node: Any, /, **fields: Any) -> list[Block]:
        where = self.where(line := self._line(node))
        if len(source) > MAX_BYTES:
            return [too_large(where)]
        pieces = parse_inline(source, self.env)
        comments = (piece.token.content for piece in pieces if piece.token.type in ("html_inline", "extension"))
        fields["ignored"] |= any(map(_IGNORE.match, comments))
        return paragraph_of([piece.run for piece in pieces], where, line, **fields)

    def _fence(self, node: Any, ignored: bool) -> Iterator[Block]:
        if _PROSE_FENCE.match(node.info):
            yield from self._nested(_FENCE_OPTION.sub("", node.content), self._line(node), ignored)
            return
        # After a fence that lacks its end, each later one closes where it should open.
        self._fences.append(node.content)
        reaches_the_end = node.content.count("\n") + (node.content[-1:] not in "\n") == node.map[1] - node.map[0] - 1
        reopened = re.search(rf"\n\n{node.markup}(?![`~]) ?[\w{{]", node.content) and holds_prose(node.content)
        if reopened or (reaches_the_end and any(map(holds_prose, self._fences))):
            cause = "a code fence here or above is never closed, so prose was taken for code. Close it."
            yield InputError(f"{self.where(self._line(node))}: {cause}")
        else:
            yield Skipped(CODE)
        if reaches_the_end:
            self._fences.clear()

    def _indented(self, node: Any, ignored: bool) -> Iterator[Block]:
        """Reads text that is indented under a tag. It is code to CommonMark, but prose to some site generators."""
        text = textwrap.dedent(node.content)
        return self._nested(text, self._line(node) - 1, ignored) if holds_prose(text) else iter([Skipped(CODE)])

    def _nested(self, text: str, offset: int, ignored: bool) -> Iterator[Block]:
        if self._depth == _MAX_FENCE_DEPTH:
            return iter([InputError(f"{self.where(offset)}: is nested too deeply to read.")])
        return _marked(MarkdownDocument(Source(self.name, text), offset, self._depth + 1).blocks, True, ignored)

    def _line(self, node: Any) -> int:
        while not node.map:
            node = node.parent
        return self._offset + node.map[0] + 1


def _marked(blocks: list[Block], aside: bool, ignored: bool) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Paragraph):
            block = block._replace(aside=block.aside or aside, ignored=block.ignored or ignored)
        yield block
