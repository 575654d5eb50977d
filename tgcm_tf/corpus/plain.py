"""Plain text: its three layouts, and how to tell them apart."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from tgcm_tf.corpus.lines import Line
from tgcm_tf.corpus.paragraphs import MAX_BYTES, MAX_SENTENCES, Record, too_large
from tgcm_tf.corpus.sentences import split_sentences
from tgcm_tf.errors import TgcmWarning

DOUBLE_SPACED = "double-spaced"

_SENTENCE_END = re.compile(r"""[.!?…:][)\]"'”’]*$""")
_INNER_STOP = re.compile(r"[.!?]\S*\s")


def read_sentence_lines(lines: Iterable[Line]) -> Iterator[Record]:
    """A sentence a line, with blank lines between paragraphs."""
    return (Record([line.text for line in block], block[0].where) for block in _blocks(lines))


def read_double_spaced(lines: Iterable[Line]) -> Iterator[Record]:
    """A sentence a line, all in one paragraph."""
    return read_sentence_lines(line for line in lines if line.text)


def read_prose(lines: Iterable[Line]) -> Iterator[Record]:
    """Running text, wrapped or not, with blank lines between paragraphs."""
    for block in _blocks(lines):
        yield Record(split_sentences(" ".join(line.text for line in block)), block[0].where)


def read_paragraph_lines(lines: Iterable[Line]) -> Iterator[Record]:
    """A paragraph of prose a line."""
    return (Record(split_sentences(line.text), line.where) for line in lines if line.text)


def _blocks(lines: Iterable[Line]) -> Iterator[list[Line]]:
    for filled, run in groupby(lines, key=lambda line: bool(line.text)):
        if not filled:
            continue
        block, size = [], -1
        for line in run:
            block.append(line)
            size += len(line.text.encode()) + 1
            if size > MAX_BYTES:
                raise too_large(block[0].where)
        yield block


def guess_layout(sample: Sequence[Line], name: str) -> str:
    """Names the layout of a file from its first lines, and warns where another would fit too."""
    blocks = [[line.text for line in run] for filled, run in groupby(sample, lambda x: bool(x.text)) if filled]
    texts = [text for block in blocks for text in block]
    breaks = [pair for block in blocks for pair in pairwise(block)]
    several = sum(map(_holds_several, texts))

    def unsure(layout: str, reading: str, others: str) -> str:
        warnings.warn(f"{name}: read as {reading}. If that is wrong, {others}.", TgcmWarning, stacklevel=2)
        return layout

    if not breaks:
        if len(texts) == 1 or 2 * several >= len(texts):
            return "prose"
        if several or len(texts) > MAX_SENTENCES:
            return unsure("prose", "paragraphs, most of one sentence", f"pass --format {DOUBLE_SPACED}")
        return unsure(DOUBLE_SPACED, "one double-spaced paragraph", "pass --format lines")
    # Unpunctuated lists also break without a full stop, but their blocks do not end with one.
    open_breaks = [after for before, after in breaks if not _SENTENCE_END.search(before)]
    closed_blocks = sum(bool(_SENTENCE_END.search(block[-1])) for block in blocks)
    if 2 * len(open_breaks) >= len(breaks) and (several or 2 * closed_blocks > len(blocks)):
        if several and any(after[0].islower() for after in open_breaks):
            return "prose"
        if several:
            return unsure("prose", "wrapped prose", "pass --format lines")
        return unsure("lines", "a sentence a line", "pass --format prose")
    if 2 * several > len(texts):
        if several == len(texts):
            return "paragraphs"
        return unsure("paragraphs", "a paragraph a line", "pass --format lines or --format prose")
    if 4 * several > len(texts) or (several and any(after[0].islower() for after in open_breaks)):
        return unsure("lines", "a sentence a line", "pass --format prose or --format paragraphs")
    return "lines"


def _holds_several(text: str) -> bool:
    return bool(_INNER_STOP.search(text)) and len(split_sentences(text)) > 1
