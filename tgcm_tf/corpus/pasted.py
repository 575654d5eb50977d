"""What text brings with it from a printed page: page numbers, and paragraphs that only an indent sets off."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from statistics import median

from tgcm_tf.core.caller import warn
from tgcm_tf.corpus.lines import Line, trimmed
from tgcm_tf.corpus.sentences import is_finished

_PAGE_NUMBER = re.compile(r"[-–—\[ ]*(?:(?:page|p\.) ?)?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?[-–—\] ]*", re.IGNORECASE)
_FIRST_LINES = 100


def without_page_numbers(lines: Iterable[Line], quietly: bool = False) -> Iterator[Line]:
    """Also drops the blank lines round one that stands inside a sentence."""
    gap: Line | None = None
    paged, last = False, "."
    for line in lines:
        text = trimmed(line.raw[-2000:])
        if not (text or line.problem):
            gap = line
        elif _PAGE_NUMBER.fullmatch(text) and not line.problem:
            if not quietly:
                warn(f"{line.where}: left out as a page number, as any others like it will be.")
            paged = quietly = True
        else:
            if gap and (not paged or is_finished(last)):
                yield gap
            yield line
            gap, paged, last = None, False, text


def part_at_indents(lines: Iterable[Line]) -> Iterator[Line]:
    """Puts a blank line before each that begins a sentence, and is indented further than those that go on with one."""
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
