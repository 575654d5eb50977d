"""Findings: the faults that a review reports, each with the smallest change that mends it."""

import math
import textwrap
from dataclasses import dataclass

from tgcm_tf.core.results import Result
from tgcm_tf.corpus.markup.spans import Span
from tgcm_tf.jobs.review.moves import Order, moved
from tgcm_tf.jobs.review.passages import Passage

STRAY, ORDER, REPEAT = "stray", "order", "repeat"
TITLES = {STRAY: "May not belong", ORDER: "May be out of place", REPEAT: "May be a repeat"}

_MOVE_COST = math.log(4)  # each further sentence that moves must make the order this much likelier
_QUOTED = 60  # characters


@dataclass(frozen=True)
class Finding(Result):
    """A sentence that does not belong in its paragraph, is out of place there, or repeats another.

    Attributes:
        file: Its file's path.
        line: Its paragraph's first line or, in a Word file, that paragraph's number.
        kind: `stray`, `order` or `repeat`.
        sentence: The sentence. Where several must move or go, it is the first of them.
        suggestion: What to do, in words.
        confidence: The chance that the finding is right, from 0 to 1.
        index: The sentence's place in `sentences`, from 0.
        sentences: The paragraph.
        mended: The paragraph once the suggestion is taken.
        order: The place in `sentences` of each sentence of `mended`.
        span: The sentence's `line`, `column`, `end_line` and `end_column`. For a repeated paragraph, it covers that.

    >>> from tgcm_tf import review
    >>> (finding,) = review(text="The queen lays all the eggs. The queen lays all the eggs.")
    >>> finding.kind, finding.mended, finding.span
    ('repeat', ['The queen lays all the eggs.'], Span(line=1, column=30, end_line=1, end_column=58))
    """

    file: str
    line: int
    kind: str
    sentence: str
    suggestion: str
    confidence: float
    index: int
    sentences: list[str]
    mended: list[str]
    order: list[int]
    span: Span


def stray_finding(passage: Passage, index: int, confidence: float) -> Finding:
    advice = "Take it out, or move it to where it belongs."
    return _finding(passage, STRAY, index, advice, confidence, _without(passage, index))


def repeat_finding(passage: Passage, index: int | None, original: str | int, confidence: float) -> Finding:
    """The finding for a repeated sentence or, with no `index`, paragraph. `original` is a sentence or a line number."""
    where = f"the paragraph at line {original}" if (unit := passage.locator.unit) == "line" else f"{unit} {original}"
    if index is None:
        return _finding(passage, REPEAT, 0, f"Take the paragraph out. It repeats {where}.", confidence, [])
    what = _quoted(original) if isinstance(original, str) else f"a sentence of {where}"
    return _finding(passage, REPEAT, index, f"Take it out. It repeats {what}.", confidence, _without(passage, index))


def order_finding(passage: Passage, part: list[int], log_probs: dict[Order, float], confidence: float) -> Finding:
    """The finding for a wrong order. `log_probs` score orders of the sentences at the places in `part`."""
    moves = {order: indices for order in log_probs if (indices := moved(order))}
    best = max(moves, key=lambda order: log_probs[order] - _MOVE_COST * len(moves[order]))
    moving = [part[index] for index in best if index in moves[best]]
    order, steps = list(range(len(passage.sentences))), list[str]()
    for index in moving:
        order.remove(index)
        rank = best.index(part.index(index))
        first = min(order.index(each) for each in part if each != index)
        order.insert(order.index(part[best[rank - 1]]) + 1 if rank else first, index)
    for index in moving:
        place, what = order.index(index), _quoted(passage.sentences[index]) if steps else "it"
        where = f"after {_quoted(passage.sentences[order[place - 1]])}" if place else "to the start"
        steps.append(f"{what} {'to the end' if place == len(order) - 1 else where}")
    return _finding(passage, ORDER, moving[0], f"Move {', then '.join(steps)}.", confidence, order)


def span_of(passage: Passage, index: int, order: list[int]) -> Span:
    """A finding's span: the sentence at `index` or, where an empty `order` removes it, the whole paragraph."""
    return passage.locator.span(passage.paragraph, index, index if order else len(passage.sentences) - 1)


def _without(passage: Passage, index: int) -> list[int]:
    return [place for place in range(len(passage.sentences)) if place != index]


def _finding(passage: Passage, kind: str, index: int, suggestion: str, confidence: float, order: list[int]) -> Finding:
    file, line, sentences, *_ = passage
    mended, span = [sentences[place] for place in order], span_of(passage, index, order)
    return Finding(file, line, kind, sentences[index], suggestion, confidence, index, sentences, mended, order, span)


def _quoted(sentence: str) -> str:
    start = textwrap.shorten(sentence[: 4 * _QUOTED], _QUOTED, placeholder="...")
    return f'"{sentence[:_QUOTED] + "..." if start == "..." else start}"'
