"""Telling a file's format from its name and its first lines."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from tgcm_tf.core.errors import InputError
from tgcm_tf.core.paragraphs import MAX_SENTENCES
from tgcm_tf.corpus.benchmarks import EOS, NSF_ABSTRACT, is_arxiv
from tgcm_tf.corpus.cells import choose_delimiter, read_rows
from tgcm_tf.corpus.columns import find_header
from tgcm_tf.corpus.json_records import COLLECTIONS
from tgcm_tf.corpus.json_values import parse
from tgcm_tf.corpus.labels import are_labels, find_label, is_mark
from tgcm_tf.corpus.lines import Line
from tgcm_tf.corpus.plain import with_every_line_end
from tgcm_tf.corpus.questions import count_unlabelled, list_labels
from tgcm_tf.corpus.records import warn
from tgcm_tf.corpus.sentences import holds_several, is_finished

Blocks = list[list[str]]

_JSON_START = re.compile(r'\{\s*("|\}|$)|\[\s*("|\{|\[|\]|$)')
_EXTENSION = re.compile(r"\.(csv|tsv|jsonl|ndjson|json)(\.gz)?$", re.IGNORECASE)
_CELLS = re.compile(r'(^[\w"-]+|[a-z]{2}[.!?]"?)[,;]"?[A-Z]')  # an id or a sentence, and another with no space
_WIDEST_WRAP = 160
_GLANCE = 2000  # characters of a line


def guess_format(sample: Sequence[Line]) -> str:
    """Names the format of a file from its first lines, and warns where another would fit too."""
    if kind := guess_json(sample):
        return kind
    name, extension = sample[0].source, _extension(sample)
    usable = [line._replace(raw=line.raw[:_GLANCE]) for line in with_every_line_end(sample) if not line.problem]
    blocks = [[line.text for line in run] for blank, run in groupby(usable, lambda line: line.blank) if not blank]
    texts = [text for block in blocks for text in block]
    if not texts:
        return extension or "lines"
    if any(EOS in text for text in texts):
        return "eos"
    if extension or _is_table(usable, texts):
        return "csv"
    if texts[0].startswith("Title") and any(map(NSF_ABSTRACT.match, texts)):
        return "nsf"
    if 2 * sum(map(is_arxiv, blocks)) > len(blocks):
        return "arxiv"
    return "labelled" if _is_labelled(blocks, name) else _plain_layout(blocks, name)


def _extension(sample: Sequence[Line]) -> str:
    return match[1].lower() if (match := _EXTENSION.search(sample[0].source)) else ""


def guess_json(sample: Sequence[Line]) -> str | None:
    """`json` or `jsonl`, or None for a file that is neither."""
    extension = _extension(sample)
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
        return "jsonl" if value.keys() & {"sentences", "text"} or not value.keys() & set(COLLECTIONS) else "json"
    return "json" if isinstance(value, list) and value and isinstance(value[0], list | dict) else "jsonl"


def _is_table(lines: Sequence[Line], texts: list[str]) -> bool:
    rows = [row.cells for row in read_rows(lines, choose_delimiter(lines)) if any(row.cells)]
    if (header := find_header(rows)) and (header[1].named > 1 or (header[0] == 0 and len(rows) > 1)):
        return header[1].named > 1 or len(rows[0]) > 1 or rows[0][0].lower() in ("text", "sentence")
    labels = [label.name for text in texts if (label := find_label(text))]
    if (
        len(labels) == len(texts)
        and all(text.count("\t") < 2 for text in texts)
        and not any(a == b != "" for a, b in pairwise(labels))
    ):
        return False  # a label, a tab and a sentence
    return 2 * sum("\t" in text or bool(_CELLS.search(text)) for text in texts) > len(texts)


def _is_labelled(blocks: Blocks, name: str) -> bool:
    lists = [list_labels(block) for block in blocks]
    if all(len(labels) < 2 for labels in lists):  # double-spaced, so a list ends where its first label returns
        labels = [label for each in lists for label in each]
        repeat = next((i for i, label in enumerate(labels) if i and label.name and label.name == labels[0].name), None)
        found = are_labels(labels[:repeat]) and 2 * len(labels) >= len(blocks)
    else:
        labels = [label for each in lists for label in each]
        if all(is_mark(label.name) for label in labels) and max(map(len, lists)) < 3:
            return False  # only the ends are marked
        real = (are_labels(each) or are_labels(each[:3]) for each in lists)
        found = 2 * sum(len(b) for b, is_list in zip(blocks, real, strict=True) if is_list) >= sum(map(len, blocks))
        found = found and 5 * len(labels) > sum(map(len, blocks))
        found = found and 2 * sum(map(count_unlabelled, blocks)) <= len(labels)  # or it is prose that holds a list
    if found and 2 * sum(holds_several(label.text) for label in labels) > len(labels):
        warn(f"{name}: each labelled item is read as one sentence. If they are paragraphs, remove the labels.")
    return found


def _plain_layout(blocks: Blocks, name: str) -> str:
    texts = [text for block in blocks for text in block]
    breaks = [pair for block in blocks for pair in pairwise(block)]
    several = sum(holds_several(label.text if (label := find_label(text)) else text) for text in texts)

    def unsure(layout: str, reading: str, others: str) -> str:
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
    filled = widest <= _WIDEST_WRAP and 5 * sum(len(before) > 0.6 * widest for before, _ in breaks) >= 4 * len(breaks)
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
