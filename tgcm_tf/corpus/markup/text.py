"""The plain text reader for `tgcm review`. It detects the layout of each block of lines separately."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from tgcm_tf.core.paragraphs import MAX_SENTENCES
from tgcm_tf.corpus.exams.labels import find_label
from tgcm_tf.corpus.markup.document import (
    IGNORE_COMMENT,
    NOT_PROSE,
    Block,
    Document,
    Paragraph,
    Run,
    Skipped,
    paragraph_of,
)
from tgcm_tf.corpus.markup.source import Source
from tgcm_tf.corpus.text.lines import Line
from tgcm_tf.corpus.text.pasted import part_at_indents, without_page_numbers
from tgcm_tf.corpus.text.plain import WIDEST_WRAP, unwrap, with_every_line_end
from tgcm_tf.corpus.text.sentences import holds_several, is_finished
from tgcm_tf.errors import InputError

_IGNORE_LINE = re.compile(rf"\W*{IGNORE_COMMENT.pattern}\W*", re.IGNORECASE)

# Between the cells of a row of data: a tab, or a comma or a semicolon that no space follows.
_CELL_BREAK = re.compile(r'\t|"[,;]"?|[,;]"|(?<=[a-z]{2}[.!?])[,;](?=[A-Z])|(?:(?<=\d)|^\w+)[,;](?=[A-Z])')
_JSON = re.compile(r'[\[{]\s*(?:["{\[]|$)')
_GLANCE = 200  # lines
_TITLE_WORDS = 12


def read_text(source: Source) -> Document:
    """Reads plain text. A paragraph may be wrapped, have a sentence a line, or be one line. List items are separate."""
    lines = with_every_line_end(Line(raw, source.name, number) for number, raw in enumerate(source.lines, 1))
    grouped = groupby(part_at_indents(without_page_numbers(lines)), lambda line: line.blank)
    runs = [list(run) for blank, run in grouped if not blank]
    if len(runs) <= MAX_SENTENCES and all(len(run) == 1 and _is_one_sentence(run[0].raw.strip()) for run in runs):
        runs = [[run[0] for run in runs]] if runs else []  # double-spaced
    return Document(source.name, list(with_ignore_lines(_titled(block) for run in runs for block in _blocks(run))))


def with_ignore_lines(blocks: Iterable[Block]) -> Iterator[Block]:
    """Marks each paragraph that says `tgcm: ignore`, or follows a line that does. Such a line is dropped."""
    ignore_next = False
    for block in blocks:
        if isinstance(block, Paragraph):
            text = " ".join(block.sentences)
            block = block._replace(ignored=ignore_next or bool(IGNORE_COMMENT.search(text)))
            if ignore_next := bool(_IGNORE_LINE.fullmatch(text)):
                continue
        yield block


def _titled(block: Block) -> Block:
    if not isinstance(block, Paragraph) or len(block.sentences) > 1:
        return block
    return block._replace(heading=not is_finished(text := block.sentences[0]) and len(text.split()) <= _TITLE_WORDS)


def _is_one_sentence(text: str) -> bool:
    return is_finished(text) and not holds_several(text) and not find_label(text)


def _blocks(run: list[Line]) -> Iterator[Block]:
    if doubtful := next((line for line in run if line.problem), None):
        yield InputError(f"{doubtful.where}: {doubtful.problem}")
        return
    texts = [line.text for line in run[:_GLANCE]]
    if _JSON.match(texts[0]) and run[-1].text.endswith(("]", "}")):
        yield Skipped(NOT_PROSE)
    elif len(run) > 1 and all(_CELL_BREAK.search(text) for text in texts[1:]):
        for line in run:
            for cell in _CELL_BREAK.split(line.text):
                yield from paragraph_of([Run(cell.strip('"'))], line.where, line.number)
    elif len(run) > _GLANCE and not any(is_finished(text) or holds_several(text) for text in texts):
        yield from (block for line in run for block in _line_of_data(line))
    else:
        yield from _prose(run)


def _prose(run: list[Line]) -> Iterator[Block]:
    """Reads lines as paragraphs and list items. A label such as `A.` is taken for an initial if it is the only one."""
    paragraphs = [(lines[0], unwrap([line.text for line in lines])) for lines in _paragraphs(run)]
    labels = [find_label(text) for _, text in paragraphs]
    is_list = sum(map(bool, labels)) > 1
    for (first, text), label in zip(paragraphs, labels, strict=True):
        keys = {}
        if label and (is_list or not label.like_an_initial):
            text, keys = label.text, {"list_key": run[0].number, "item_key": first.number}
        yield from paragraph_of([Run(text)], first.where, first.number, **keys)


def _line_of_data(line: Line) -> list[Block]:
    return paragraph_of([Run(line.text)], line.where, line.number) if " " in line.text else [Skipped(NOT_PROSE)]


def _paragraphs(run: list[Line]) -> list[list[Line]]:
    """Cuts a run of lines at list items, after titles, and after each line where lines are whole paragraphs."""
    texts = [line.text for line in run]
    widest = max(map(len, texts))
    whole = [is_finished(text) and holds_several(text) for text in texts]
    a_line_each = 2 * sum(whole) > sum(map(is_finished, texts)) and (widest > WIDEST_WRAP or all(whole))
    paragraphs = [run[:1]]
    for line, text, above in zip(run[1:], texts[1:], texts, strict=False):
        stops_short = len(above) + len(text.split()[0]) < 0.7 * widest and not text[0].islower()
        is_item = bool(find_label(text)) and (is_finished(above) or stops_short or find_label(paragraphs[-1][0].text))
        after_item = find_label(paragraphs[-1][0].text) and stops_short and not line.raw[0].isspace()
        after_title = len(paragraphs[-1]) == 1 and stops_short and not is_finished(above)
        if a_line_each or is_item or after_item or after_title or _IGNORE_LINE.fullmatch(above):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs
