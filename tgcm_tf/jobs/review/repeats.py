"""Finding sentences and paragraphs that repeat others. It compares words, and needs no model."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tgcm_tf.corpus.markup.document import Paragraph
from tgcm_tf.jobs.review.findings import Finding, repeat_finding
from tgcm_tf.jobs.review.passages import Draft, Passage, leads_on

Words = tuple[str, ...]

# The confidence of a repeat, set by judgement. Manuals repeat a warning or an option's description on purpose.
_IN_PARAGRAPH, _REWORDED, _IN_RUN, _FAR_APART, _SHORT_AND_FAR = 0.9, 0.6, 0.7, 0.4, 0.05
_FEWEST_WORDS, _FEWEST_FAR_APART = 6, 20
_LEAST_KEPT = 0.75  # of a sentence's words, in a shorter copy
_REACH = 20  # sentences back, in which a reworded copy is looked for
_LEAD_IN = re.compile(r"^(?:(?:again|also|in fact|in other words|that is|as (?:noted|said)),|so,?|and) ")
_CHANGES_MEANING = re.compile(r"not?|never|nor|non\b.*|only|unless|except|without|cannot|.*n['’]t|.*\d.*")


class _Seen(NamedTuple):
    line: int
    run: int


def find_repeats(draft: Draft) -> dict[int, list[Finding]]:
    """The repeats in each passage, by the `id` of the passage.

    A run is a stretch of ordinary paragraphs with no heading, code, list or table in it.
    """
    runs, found = _runs(draft), dict[int, list[Finding]]()
    words = {id(passage): list(map(_words, passage.sentences)) for passage in draft.passages}
    copies = Counter(map(tuple, words.values()))
    paragraphs: dict[tuple[Words, ...], _Seen] = {}
    sentences: dict[Words, _Seen] = {}
    for passage in draft.passages:
        own, here = words[id(passage)], _Seen(passage.line, runs.get(id(passage.paragraph), -1))
        first, size = paragraphs.get(tuple(own)), sum(map(len, own))
        if first and first.run == here.run >= 0 and size >= _FEWEST_WORDS:
            found[id(passage)] = [repeat_finding(passage, None, first.line, _IN_RUN)]
        else:
            found[id(passage)] = list(_sentences(passage, own, here, sentences))
            if first and copies[tuple(own)] == 2 and len(own) > 1 and size >= _FEWEST_FAR_APART:
                confidence = _FAR_APART if len(own) > 2 else _SHORT_AND_FAR
                found[id(passage)].append(repeat_finding(passage, None, first.line, confidence))
            paragraphs[tuple(own)] = here
            sentences |= dict.fromkeys(own, here)
    return found


def _runs(draft: Draft) -> dict[int, int]:
    """The number of each ordinary paragraph's run. In Markdown, a container such as a tab also ends a run."""
    runs, number, last = {}, 0, None
    for block in draft.document.blocks:
        if isinstance(block, Paragraph) and not (block.aside or block.heading) and block.list_key is None:
            number += bool(block.node and (last is None or block.node.previous_sibling is not last.node))
            runs[id(block)], last = number, block
        else:
            number += 1
    return runs


def _sentences(passage: Passage, own: list[Words], here: _Seen, earlier: dict[Words, _Seen]) -> Iterator[Finding]:
    """Of two copies the later goes, unless it says more."""
    kept: list[int] = []
    for index, words in enumerate(own):
        if len(words) < _FEWEST_WORDS or leads_on(passage.sentences[index]):
            continue
        if (other := next((at for at in kept[-_REACH:] if _are_copies(own[at], words)), None)) is not None:
            goes, stays = (index, other) if len(words) <= len(own[other]) else (other, index)
            kept[kept.index(other)] = stays
            confidence = _IN_PARAGRAPH if words == own[other] else _REWORDED
            yield repeat_finding(passage, goes, passage.sentences[stays], confidence)
        elif (first := earlier.get(words)) and first.run == here.run >= 0:
            yield repeat_finding(passage, index, first.line, _IN_RUN)
        else:
            kept.append(index)


def _words(sentence: str) -> Words:
    """Signs inside a word are kept, since they may be all that tells two pieces of code apart."""
    words = _LEAD_IN.sub("", " ".join(sentence.casefold().split())).split()
    return tuple(word.strip(".,;:!?\"'“”‘’()") or word for word in words)


def _are_copies(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether one is the other with a few words dropped, none of which changes what it says.

    >>> _are_copies("the queen lays all of the eggs".split(), "the queen lays all the eggs".split())
    True
    >>> _are_copies("the queen does not lay the eggs".split(), "the queen does lay the eggs".split())
    False
    """
    shorter, longer = sorted((first, second), key=len)
    rest = iter(longer)
    if len(shorter) < _LEAST_KEPT * len(longer) or not all(word in rest for word in shorter):
        return False
    return not any(map(_CHANGES_MEANING.fullmatch, Counter(longer) - Counter(shorter)))
