"""Writing a Markdown document back with its sentences and list items in a new order, and no other byte changed."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

from tgcm_tf.corpus.markup.document import spans_of
from tgcm_tf.corpus.markup.markdown import MarkdownDocument
from tgcm_tf.corpus.markup.markdown_inline import Piece, parse_inline
from tgcm_tf.corpus.markup.markdown_syntax import parse_blocks
from tgcm_tf.corpus.records import Record
from tgcm_tf.corpus.text.sentences import is_finished

Move = tuple[Record, Sequence[int]]

_LIST_MARKER = re.compile(r"([\s>:]*)([-*+]|\d+[.)])(?!\s+(?:[-*+]|\d+[.)])\s)")
_GAP = re.compile(r"(?:\s|\\\n|<br\s*/?>|&nbsp;)*", re.IGNORECASE)
_UNKNOWN_LINE = re.compile(
    r"^(?:[:~^=;@%]+\s|\||\.\. |\W{3,}$)", re.MULTILINE
)  # that another parser may take for a block
_TEMPLATE_LOGIC = re.compile(r"\{%(?!-?\s*(?:link|post_url)\b)|\{\{[<%]\s*/")
_TAG = re.compile(r"<(/?)(?!(?:br|hr|img|input|wbr|source|link|meta)\b)([a-z][\w.-]*)[^<>]*(?<!/)>", re.IGNORECASE)
_BRACKETS = "()", "[]", "{}"
_PAIRED_MARKS = "`", "$$", "==", "^^", "%%", "||"


def rewrite(document: MarkdownDocument, moves: Iterable[Move]) -> tuple[bytes, list[Record]]:
    """The file with each record in its new order, and the records that stayed because their markup would break.

    The result is parsed again, and a move is kept only if the document's structure is the same after it.
    """
    wanted = [(record, order) for record, order in moves if list(order) != sorted(order)]
    structure = _structure(document.tree), _targets(document.env)
    lines, stayed = list(document.source.lines), list[Record]()

    def attempt(batch: list[Move]) -> bool:
        new = list(lines)
        refused = [record for record, order in batch if not _apply(document, new, record, order)]
        tree, env = parse_blocks("\n".join(new), document.mdx)
        if is_sound := (_structure(tree), _targets(env)) == structure:
            lines[:] = new
            stayed.extend(refused)
        return is_sound

    # No move changes a block's number of lines, so from the end backwards the inner blocks move before their list.
    failed = try_in_halves(attempt, sorted(wanted, key=lambda move: _place(move[0]), reverse=True))
    return document.source.encode(lines), sorted([*stayed, *(record for record, _ in failed)], key=_place)


def try_in_halves(attempt: Callable[[list[Any]], bool], changes: list[Any]) -> list[Any]:
    """Attempts the changes together, and bisects any batch that fails. Returns the changes that fail alone."""
    if not changes or attempt(changes):
        return []
    half = len(changes) // 2
    return try_in_halves(attempt, changes[:half]) + try_in_halves(attempt, changes[half:]) if half else changes


def with_fragments_pinned(record: Record) -> Record:
    """Pins a paragraph's end that leads on to the next block, and a start that goes on from the block before."""
    if not record.nodes or record.nodes[0].type != "paragraph":
        return record
    *others, last = record.sentences
    before, source = record.nodes[0].previous_sibling, record.nodes[0].children[0].content
    goes_on = before and before.type in ("verbatim", "marker", "fence") and re.match("[a-z]+ ", source)
    leads_on = last.endswith((":", "：")) or not is_finished(last)
    return replace(record, first=0 if goes_on else None, last=len(others) if leads_on else None)


def _place(record: Record) -> tuple[int, int]:
    return (record.nodes[0].map[0], record.nodes[0].level) if record.nodes else (0, 0)


def _structure(node: Any) -> str:
    """A description of a tree that the order of sentences and of list items does not change."""
    if node.type == "inline":
        return "".join(sorted("".join(node.content.split())))
    children = [_structure(child) for child in node.children]
    if node.is_root:
        return repr(children)
    own = node.markup, node.hidden, node.content, "" if node.type == "list_item" else node.info
    return f"{node.type}{own}[{','.join(sorted(children) if node.type.endswith('_list') else children)}]"


def _targets(env: dict[str, Any]) -> dict[str, str]:
    return {label: definition["href"] for label, definition in env.get("references", {}).items()}


def _apply(document: MarkdownDocument, lines: list[str], record: Record, order: Sequence[int]) -> bool:
    """Makes one move in `lines`, unless it would part markup that belongs together."""
    if not record.nodes:  # it is inside HTML
        return False
    first, last = record.nodes[0].map[0], record.nodes[-1].map[1]
    if record.nodes[0].type == "list_item":
        new = _moved_items(lines, record.nodes, order)
    else:
        new = moved_sentences(document, record.nodes[0], order)
    if new is None or len(new) != last - first:
        return False
    lines[first:last] = new
    return True


def _moved_items(lines: list[str], items: list[Any], order: Sequence[int]) -> list[str] | None:
    """A list's lines in a new order, or None if that would break markup. Numbers and blank lines stay in place."""
    markers: list[Any] = [_LIST_MARKER.match(lines[item.map[0]]) for item in items]
    markup = [[node for node in item.walk() if node.type in ("inline", "marker", "html_block")] for item in items]
    texts = [re.sub(r"`[^`]*`", "", "\n".join(node.content for node in each)) for each in markup]
    if not all(markers) or any(map(_TEMPLATE_LOGIC.search, texts)) or is_parted(texts):
        return None
    if any(len(re.findall(r"^(?:::|///)", text, re.MULTILINE)) % 2 for text in texts):  # half of a fence
        return None
    blank = re.compile(rf"\s*(?:>\s*){{0,{markers[0][1].count('>')}}}")
    ends = [max(n for n in range(*item.map) if not blank.fullmatch(lines[n])) + 1 for item in items]
    gap_ends = [*(item.map[0] for item in items[1:]), items[-1].map[1]]
    moved = []
    for place, index in enumerate(order):
        (first, *others), old, new = lines[items[index].map[0] : ends[index]], markers[index], markers[place]
        indent = old[1] + " " * len(old[2]), new[1] + " " * len(new[2])
        moved.append(new[0] + first[old.end() :])
        moved += [line.replace(*indent, 1) if line.startswith(indent[0]) else line for line in others]
        moved += lines[ends[place] : gap_ends[place]]
    return moved


def moved_sentences(document: Any, paragraph: Any, order: Sequence[int]) -> list[str] | None:
    """A paragraph's lines in a new order, or None if that would break markup. Gaps and line prefixes stay in place."""
    margins, source, pieces, spans = parse_sentences(document, paragraph)
    sentences = [source[start:end] for start, end in spans]
    gaps = [source[end:start] for (_, end), (start, _) in pairwise([*spans, (len(source), 0)])]
    if len(sentences) != len(order) or not all(map(_GAP.fullmatch, gaps)) or _UNKNOWN_LINE.search(source):
        return None
    new = "".join(sentences[index] + gap for index, gap in zip(order, gaps, strict=True))
    parsed = [parse_inline(sentence, document.env) for sentence in sentences]
    if any(_TEMPLATE_LOGIC.match(piece.token.content) for piece in pieces if piece.token.type == "extension"):
        return None
    if is_parted(
        ["".join(p.token.content for p in each if p.token.type in ("text", "html_inline")) for each in parsed]
    ):
        return None
    for whole, indices in (pieces, range(len(order))), (parse_inline(new, document.env), order):
        if _markup(whole) != "".join(_markup(parsed[index]) for index in indices):
            return None
    return [margin + line for margin, line in zip(margins, new.split("\n"), strict=True)]


def parse_sentences(document: Any, paragraph: Any) -> tuple[list[str], str, list[Piece], list[tuple[int, int]]]:
    """A paragraph's line prefixes, its source after those, its inline tokens, and each sentence's range in it."""
    margins, source = document.inline_source(paragraph)
    pieces = parse_inline(source, document.env)
    runs = [piece.run for piece in pieces]
    offsets = [0, *accumulate(len(run.text) for run in runs)]

    def place(offset: int, is_end: bool) -> int:
        """Where in the source the visible character at `offset` starts, or the one before it ends."""
        index = (bisect_left if is_end else bisect_right)(offsets, offset) - 1
        piece = pieces[index]
        if piece.token.type == "text" and source.startswith(piece.token.content, piece.start):
            return piece.start + offset - offsets[index]
        return piece.end if is_end else piece.start

    cuts = [0]
    for (_, end), (start, _) in pairwise(spans_of(runs)):
        cuts += [place(end, False), place(start, True)] if end < start else [place(end, True)] * 2
    cuts.append(len(source.rstrip()))
    return margins, source, pieces, list(zip(cuts[::2], cuts[1::2], strict=True))


def _markup(pieces: list[Piece]) -> str:
    """Text and markup as one string, without the white space and line breaks between them."""
    parts = []
    for piece in pieces:
        token = piece.token
        if token.type == "text":
            parts.append(token.content)
        elif not piece.run.text.isspace():
            parts.append(f"\0{token.type} {token.markup} {token.attrs} {token.content}\0")
    return "".join("".join(parts).split())


def is_parted(parts: list[str]) -> bool:
    """Whether a tag, a bracket or a pair of marks opens in one part and closes in another."""
    balances = []
    for part in parts:
        balance = Counter({pair: part.count(pair[0]) - part.count(pair[1]) for pair in _BRACKETS})
        for closing, name in _TAG.findall(part):
            balance[name] += -1 if closing else 1
        balances.append(balance)
    opened = {name for balance in balances for name, count in balance.items() if count > 0}
    closed = {name for balance in balances for name, count in balance.items() if count < 0}
    return bool(closed & opened or closed - set(_BRACKETS)) or any(
        sum(part.count(mark) % 2 for part in parts) > 1 for mark in _PAIRED_MARKS
    )
