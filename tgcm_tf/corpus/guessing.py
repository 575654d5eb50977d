"""Detecting a file's format from its extension and its first lines."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from tgcm_tf.core.caller import warn
from tgcm_tf.core.paragraphs import MAX_SENTENCES
from tgcm_tf.corpus.benchmarks.files import NSF_ABSTRACT, has_eos, is_arxiv
from tgcm_tf.corpus.exams.labels import are_labels, find_label
from tgcm_tf.corpus.exams.lists import has_questions, labelled_items, read_lists
from tgcm_tf.corpus.markup.sheet import without_markup
from tgcm_tf.corpus.names import format_of, suffix_of
from tgcm_tf.corpus.tables.cells import choose_delimiter, read_rows
from tgcm_tf.corpus.tables.columns import find_header, numbered
from tgcm_tf.corpus.tables.json_records import COLLECTIONS
from tgcm_tf.corpus.tables.json_values import parse
from tgcm_tf.corpus.tables.keys import find_id
from tgcm_tf.corpus.text.lines import Line, trimmed
from tgcm_tf.corpus.text.pasted import without_page_numbers
from tgcm_tf.corpus.text.plain import WIDEST_WRAP, with_every_line_end
from tgcm_tf.corpus.text.sentences import holds_several, is_finished
from tgcm_tf.errors import InputError

Blocks = list[list[str]]

SHEET = "sheet"  # exam questions, in plain text or Markdown
TEXT = "text"  # a plain document, whose layout may change from one paragraph to the next

_JSON_START = re.compile(r'\{\s*("|\}|$)|\[\s*("|\{|\[|\]|$)')
_CELLS = re.compile(r'(^[\w"-]+|[a-z]{2}[.!?]"?)[,;]"?[A-Z]')  # an id or a sentence, and another with no space
_HTML_START = re.compile(
    r"<(?:\?xml|!doctype html|html|head|title|body|meta|[pu]l?|ol|div|h[1-6]|article|section|main)[\s>]", re.IGNORECASE
)
_TAG_AS_WORD = re.compile(r"<\w+> [a-z]")  # as in "<div> is the tag for a block."
_MARKDOWN_START = re.compile(r"#{1,6} \S|---$|\+\+\+$|```|<!--")
_MARKDOWN_LINE = re.compile(r"```\w*$|#{2,6} \w|:::|!!! \w|> \[!|.*\[[^][]+\]\((?:https?:|[\w./#-]+\))")
_GLANCE = 2000  # characters of a line


def guess_format(sample: Sequence[Line], table: bool = False) -> str:
    """Names the format of a file from its name or else its first lines, and warns where another would fit too.

    A `table` is known to be one, in JSON or CSV.
    """
    named, usable = format_of(sample[0].source), _usable(sample)
    if named in ("markdown", "html", "rst", "latex"):
        return named
    if named != "csv" and (kind := guess_json(sample)):
        return kind
    blocks = _blocks(usable)
    texts = [text for block in blocks for text in block]
    if 2 * sum(map(has_eos, texts)) > len(texts):
        return "eos"
    if named or table:
        return "csv"
    if not texts:
        return "lines"
    if markup := _markup(texts):
        return "labelled" if markup == "markdown" and _is_exam(usable) else markup
    if _is_table(usable, texts):
        return "csv"
    if texts[0].startswith("Title") and any(map(NSF_ABSTRACT.match, texts)):
        return "nsf"
    if 2 * sum(map(is_arxiv, blocks)) > len(blocks):
        return "arxiv"
    if labelled_items(usable):
        return "labelled"
    blocks = _blocks(line for line in without_page_numbers(usable, quietly=True) if not line.problem) or blocks
    unlisted = [block for block in blocks if not _is_list(block)]
    has_both = len(unlisted) < len(blocks) and any(holds_several(text) for block in unlisted for text in block)
    if has_both and _plain_layout(unlisted, None) == "prose":
        return "labelled"  # which reads the prose between lists as prose
    return _plain_layout(blocks, sample[0].source)


def _is_list(block: list[str]) -> bool:
    labels = [label for text in block if (label := find_label(text))]
    return len(labels) > 1 and are_labels(labels)


def guess_document_format(sample: Sequence[Line], table: bool = False) -> str:
    """Names the format of a file that is to be reviewed. Content chooses only among Markdown, HTML and plain text."""
    if format_of(sample[0].source):
        return guess_format(sample, table)
    lines = [line for line in _usable(sample) if not line.blank]
    texts = [line.text for line in lines]
    if texts and (markup := _markup(texts)):
        return markup
    indents_prose = any(line.raw.startswith(("    ", "\t")) and holds_several(line.text) for line in lines)
    return "markdown" if any(map(_MARKDOWN_LINE.match, texts)) and not indents_prose else TEXT


def guess_sheet_format(sample: Sequence[Line], table: bool = False) -> str:
    """Names the format of a file that is known to hold exam questions, however much else is in it."""
    named, start = format_of(sample[0].source), trimmed(sample[0].raw[:_GLANCE])
    if named == "markdown" and not table:
        return SHEET
    is_text = not (named or _HTML_START.match(start) or (guess_json(sample) and not find_label(start)))
    return (
        SHEET
        if is_text and not table and has_questions(list(without_markup(_usable(sample))))
        else guess_format(sample, table)
    )


def _markup(texts: list[str]) -> str | None:
    if _HTML_START.match(texts[0]) and (not _TAG_AS_WORD.match(texts[0]) or any("</" in text for text in texts)):
        return "html"
    return "markdown" if _MARKDOWN_START.match(texts[0]) or "```" in texts else None


def _usable(sample: Sequence[Line]) -> list[Line]:
    return [line._replace(raw=line.raw[:_GLANCE]) for line in with_every_line_end(sample) if not line.problem]


def _blocks(lines: Iterable[Line]) -> Blocks:
    return [[line.text for line in run] for blank, run in groupby(lines, lambda line: line.blank) if not blank]


def _is_exam(lines: Sequence[Line]) -> bool:
    """Whether it has questions with options, which no Markdown list has."""
    return any(getattr(item, "options", None) for item in read_lists(lines))


def guess_json(sample: Sequence[Line]) -> str | None:
    """`json` or `jsonl`, or None for a file that is neither."""
    extension = suffix_of(sample[0].source)[1:]
    if "json" not in extension and not _JSON_START.match(sample[0].raw[:_GLANCE].strip()):
        return None
    first, *others = (line for line in sample if not line.blank)
    try:
        value = parse(first.text, first.where)
    except InputError:
        if first.problem:
            return "jsonl" if extension in ("jsonl", "ndjson") else "json"
        opened = first.text.endswith(("[", "{", ",")) or any(line.raw[0].isspace() for line in others[:1])
        return "json" if opened or (extension == "json" and not others) else "jsonl"
    if isinstance(value, dict):
        collects = value.keys() & set(COLLECTIONS) and not value.keys() & {"sentences", "text"}
        alone = not others and extension not in ("jsonl", "ndjson")  # so it may be a whole table
        return (
            "json" if collects or (alone and any(isinstance(each, list | dict) for each in value.values())) else "jsonl"
        )
    return "json" if isinstance(value, list) and value and isinstance(value[0], list | dict) else "jsonl"


def _is_table(lines: Sequence[Line], texts: list[str]) -> bool:
    rows = [row.cells for row in read_rows(lines, choose_delimiter(lines)) if any(row.cells)]
    if (header := find_header(rows)) is not None and header + 1 < len(rows):
        if len(rows[header]) > 1 and (header == 0 or numbered(rows[header]) or find_id(rows[header], ())):
            return True
        if header == 0:
            return rows[0][0].lower() in ("text", "sentence", "sentences")
    if len(rows) > 1 and len(rows[0]) > 1 and {len(row) for row in rows} == {len(rows[0])} and "|" in texts[0]:
        return True
    labels = [label.name for text in texts if (label := find_label(text))]
    if (
        len(labels) == len(texts)
        and all(text.count("\t") < 2 for text in texts)
        and not any(a == b != "" for a, b in pairwise(labels))
    ):
        return False  # a label, a tab and a sentence
    return 2 * sum("\t" in text or bool(_CELLS.search(text)) for text in texts) > len(texts)


def _plain_layout(blocks: Blocks, name: str | None) -> str:
    """With the file's `name`, it warns where another layout would fit too."""
    texts = [text for block in blocks for text in block]
    breaks = [pair for block in blocks for pair in pairwise(block)]
    several = sum(holds_several(label.text if (label := find_label(text)) else text) for text in texts)

    def unsure(layout: str, reading: str, others: str) -> str:
        if name:
            warn(f"{name}: read as {reading}. If that is wrong, pass {others}.")
        return layout

    if not breaks:
        if len(texts) == 1 or 2 * several >= len(texts):
            return "prose"
        if several or len(texts) > MAX_SENTENCES:
            return unsure("prose", "paragraphs, most of one sentence", "--format double-spaced")
        return unsure("double-spaced", "one double-spaced paragraph", "--format lines")
    # Unpunctuated lists also break without a full stop, but their blocks do not end with one.
    open_breaks = [after for before, after in breaks if not is_finished(before)]
    closed_blocks = sum(is_finished(block[-1]) for block in blocks)
    widest = max(map(len, texts))
    filled = widest <= WIDEST_WRAP and 5 * sum(len(before) > 0.6 * widest for before, _ in breaks) >= 4 * len(breaks)
    if 2 * len(open_breaks) >= len(breaks) and (several or 2 * closed_blocks > len(blocks)):
        if several and filled and any(after[0].islower() for after in open_breaks):
            return "prose"
        if several:
            return unsure("prose", "wrapped prose", "--format lines")
        return unsure("lines", "a sentence a line", "--format prose")
    if 2 * several > len(texts):
        if several == len(texts) and not (filled and 60 < widest <= 80):
            return "paragraphs"
        return unsure("paragraphs", "a paragraph a line", "--format lines or --format prose")
    if 4 * several > len(texts) or any(after[0].islower() for after in open_breaks if several or closed_blocks):
        return unsure("lines", "a sentence a line", "--format prose or --format paragraphs")
    return "lines"
