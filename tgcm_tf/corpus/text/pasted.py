"""Cleaning text pasted from a PDF: page numbers, and paragraphs that are marked only by an indent."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from statistics import median

from tgcm_tf.core.batching import with_next
from tgcm_tf.core.caller import warn
from tgcm_tf.corpus.text.lines import Line, trimmed
from tgcm_tf.corpus.text.sentences import is_finished

_BARE_NUMBER = re.compile(r"\d{1,4}")
_PAGE_NUMBER = re.compile(r"[-–—] ?\d{1,4} ?[-–—]|[-–—\[ ]*(?:Page|PAGE) ?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?[-–—\] ]*")
_DOUBT = "is a number alone, set off in the middle of a sentence. Delete it if it is a page's, or join it to its line."
_FIRST_LINES = 100


def without_page_numbers(lines: Iterable[Line], quietly: bool = False) -> Iterator[Line]:
    """Drops the lines that can only be page numbers, such as `- 3 -`, and a page break's gap inside a sentence.

    A number alone is text, unless a form feed is beside it. If blank lines set it off inside a sentence, it could be
    either, and is given a problem.
    """
    gap: Line | None = None
    paged, last, above = False, ".", ""
    for line, below in with_next(lines, 2):
        text = trimmed(line.raw[-2000:])
        bare = not line.problem and _BARE_NUMBER.fullmatch(text)
        beside = "".join([above, line.raw, *(each.raw[:1] for each in below)])
        if not (text or line.problem):
            gap = line
        elif (bare and "\f" in beside) or (not line.problem and _PAGE_NUMBER.fullmatch(text)):
            if not quietly:
                warn(f"{line.where}: left out as a page number, as any others like it will be.")
            paged = quietly = True
        elif bare and gap and not is_finished(last) and any(each.raw.lstrip()[:1].islower() for each in below):
            yield line._replace(problem=_DOUBT)
            gap, paged = None, True
        else:
            if gap and (not paged or is_finished(last)):
                yield gap
            yield line
            gap, paged, last = None, False, text
        above = "" if text else line.raw


def part_at_indents(lines: Iterable[Line]) -> Iterator[Line]:
    """Inserts a blank line before each line that starts a sentence and is indented more than the wrapped lines."""
    lines = iter(lines)
    first = list(islice(lines, _FIRST_LINES))
    wrapped = [(above, line) for above, line in pairwise(first) if _seen(above) and _seen(line) and not _ends(above)]
    margin = min((_indent(line) for _, line in wrapped), default=None)
    if len(wrapped) > 2 and all(map(_seen, first[:-2])) and len({_indent(line) for line in first if _seen(line)}) == 1:
        width = median(len(above.raw) for above, _ in wrapped)
        short = (a for a, b in pairwise(first) if _seen(b) and _ends(a) and len(a.raw + b.raw.split()[0]) < 0.7 * width)
        if found := next(short, None):
            warn(f"{found.where}: stops short. If a paragraph ends there, put a blank line after it.")
    above = None
    for line in chain(first, lines):
        if above and _seen(above) and _seen(line):
            if not _ends(above):
                margin = _indent(line)
            elif margin is not None and _indent(line) > margin + 1:
                yield line._replace(raw="")
        yield (above := line)


def _seen(line: Line) -> bool:
    return not line.problem and not line.blank


def _ends(line: Line) -> bool:
    return is_finished(line.raw.rstrip())


def _indent(line: Line) -> int:
    start = line.raw[:200].lstrip("\f").replace("\u2003", "  ").replace("\u3000", "  ").expandtabs()
    return len(start) - len(start.lstrip())
