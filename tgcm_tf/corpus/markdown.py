"""Markdown's paragraphs and lists, and the document with their sentences in another order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from tgcm_tf.core.caller import warn
from tgcm_tf.core.errors import InputError
from tgcm_tf.core.paragraphs import MAX_BYTES, as_line, too_large
from tgcm_tf.corpus.lines import trimmed
from tgcm_tf.corpus.plain import prose
from tgcm_tf.corpus.records import SILENCER, Item, Record, attempt


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 40}).enable(["table", "strikethrough"]).use(front_matter_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    return parser.use(dollarmath_plugin).disable("math_inline")


_PARSER = _parser()
# Inline markup is parsed later, once a paragraph is known to be within the limit.
_BLOCK_PARSER = _parser().disable(["inline", "text_join"])
_MARKER = re.compile(r"([\s>]*)([-*+]|\d+[.)])(?!\s+(?:[-*+]|\d+[.)])\s)")
_EMPHASIS = "", "*", "**", "_", "__", "***", "~~"
_GAP = re.compile(r"(?:\s|\\\n)*")
_COMMENT = re.compile(rf"<!--\s*{SILENCER.pattern}", SILENCER.flags)
_TRIES = 8  # places at which a sentence's markup may end


class Block(NamedTuple):
    """A paragraph's or a list's place: the document's lines and references, and the parser's node or items."""

    lines: list[str]
    env: dict[str, Any]
    nodes: list[Any]
    offset: int


def read_markdown(text: str, source: str) -> Iterator[Item]:
    """A record for each paragraph and each list. Headings, code, tables, HTML and front matter are none."""
    env: dict[str, Any] = {}
    body = text.lstrip("\n")  # front matter must come first
    tokens = _BLOCK_PARSER.parse(body, env)
    lines, offset = text.split("\n"), len(text) - len(body)
    tree: Any = SyntaxTreeNode(tokens)
    silenced = _silenced(tree) if _COMMENT.search(text) else set()
    for node in tree.walk():
        if node.type.endswith("_list") or (node.type == "paragraph" and node.parent.type in ("root", "blockquote")):
            item = attempt(_record, node, Block(lines, env, [], offset), source)
            if isinstance(item, InputError):
                yield item
            elif item.sentences:
                yield replace(item, silenced=node in silenced)


def _silenced(tree: Any) -> set[Any]:
    """The blocks that hold the comment or come straight after it, and all that is inside them."""
    found = set()
    for parent in tree.walk():
        for node, following in zip_longest(parent.children, parent.children[1:]):
            if node.type == "inline" and _COMMENT.search(node.content):
                found |= {parent, *([parent.parent.parent] if parent.parent.type == "list_item" else [])}
            elif node.type == "html_block" and following and _COMMENT.search(node.content):
                # Markdown takes the rest of a comment's line for HTML, and then that was the paragraph meant.
                leads = node.content.rstrip().endswith("-->") or node.map[1] == following.map[0]
                found.update(following.walk() if leads else ())
    return found


def _record(node: Any, block: Block, source: str) -> Record:
    def place(node: Any) -> str:
        return f"{source}, line {block.offset + node.map[0] + 1}"

    def text(parent: Any) -> str:
        sources = [each.children[0].content for each in [parent, *parent.children] if each.type == "paragraph"]
        if sum(map(len, sources)) > MAX_BYTES:
            raise too_large(place(node))
        return " ".join(_plain(each, block.env) for each in sources).strip()

    if node.type == "paragraph":
        return replace(prose(text(node), place(node)), block=block._replace(nodes=[node]))
    items = {item: words for item in node.children if (words := text(item))}
    written, labels = (
        [f"{item.info}{item.markup} {words}" for item, words in items.items()],
        [each.info for each in items],
    )
    labels = labels if len(set(labels) - {""}) == len(labels) else []
    block, places = block._replace(nodes=list(items)), list(map(place, items))
    return Record(list(items.values()), place(node), None, written, labels, block=block, items=places)


def _plain(source: str, env: dict[str, Any]) -> str:
    """What a reader sees of inline markup, without images and footnote marks."""
    tokens = (token for line in _PARSER.parseInline(source, env) for token in line.children or ())
    return trimmed(as_line("".join(map(_seen, tokens))))


def _seen(token: Any) -> str:
    if token.type in ("text", "code_inline"):
        return token.content
    is_break = token.type.endswith("break") or (token.type == "html_inline" and token.content.startswith("<br"))
    return " " if is_break else ""


def rewrite(answers: Sequence[tuple[Record, list[int]]]) -> str:
    """The document that these records came from, with each in its new order. Every other line stays as it is."""
    lines = list(answers[0][0].block.lines)
    # No change moves a line out of its block, so a list's items can move once the lists inside them have.
    for record, order in reversed(answers):
        block = record.block
        if order != sorted(order):
            spans = [(block.offset + node.map[0], block.offset + node.map[1]) for node in block.nodes]
            old = lines[spans[0][0] : spans[-1][1]]
            is_list = block.nodes[0].type == "list_item"
            if new := _moved_items(lines, spans, order) if is_list else _moved_sentences(old, record, order):
                lines[spans[0][0] : spans[-1][1]] = new
            else:
                warn(
                    f"{record.where}: left as it is, since a new order would break its markup. --json gives that order."
                )
    return "\n".join(lines)


def _moved_items(lines: list[str], spans: list[tuple[int, int]], order: list[int]) -> list[str] | None:
    """Markers, and the lines between items, stay where they are."""
    markers: list[Any] = [_MARKER.match(lines[start]) for start, _ in spans]
    if not all(markers):
        return None
    ends = [max(n for n in range(start, end) if lines[n].strip(" \t>")) + 1 for start, end in spans]
    moved = []
    for place, index in enumerate(order):
        (first, *others), old, new = lines[spans[index][0] : ends[index]], markers[index], markers[place]
        indent = old[1] + " " * len(old[2]), new[1] + " " * len(new[2])
        moved += [
            new[0] + first[old.end() :],
            *(each.replace(*indent, 1) if each.startswith(indent[0]) else each for each in others),
        ]
        moved += lines[ends[place] : spans[place + 1][0] if place + 1 < len(spans) else spans[-1][1]]
    return moved


def _moved_sentences(old: list[str], record: Record, order: list[int]) -> list[str] | None:
    """What is between sentences, and before each line, stays where it is."""
    env, source = record.block.env, record.block.nodes[0].children[0].content
    sentences, pieces, gaps, rest = record.written or record.sentences, [], [], source
    for sentence in sentences[:-1]:
        if not (cut := _cut(rest, sentence, env)):
            return None
        end, mark = cut
        gap: Any = _GAP.match(rest, end)
        pieces.append(rest[:end] + mark)
        gaps.append(gap[0] or " " * sentence[-1].isascii())
        rest = mark + rest[gap.end() :]
    pieces.append(rest)
    new = "".join(pieces[index] + gap for index, gap in zip(order, [*gaps, ""], strict=True))
    same = _plain(new, env).replace(" ", "") == "".join(sentences[index] for index in order).replace(" ", "")
    if not same or [token.type for token in _PARSER.parse(new)] != ["paragraph_open", "inline", "paragraph_close"]:
        return None
    margins = (line[: max(line.find(text.strip()), 0)] for line, text in zip(old, source.split("\n"), strict=True))
    return [margin + line.lstrip() for margin, line in zip(margins, new.split("\n"), strict=True)]


def _cut(source: str, sentence: str, env: dict[str, Any]) -> tuple[int, str] | None:
    """Where the markup of the first sentence ends, and any emphasis that is still open there."""
    stops = re.compile(rf"(?:{re.escape(sentence[-1])}|&#?\w+;)(?=(\S*))").finditer(
        source, len(sentence.replace(" ", "")) - 1
    )
    for stop in islice(stops, _TRIES):
        for end in stop.end(1), stop.end():
            for mark in _EMPHASIS:
                if _plain(source[:end] + mark, env) == sentence:
                    return end, mark
    return None
