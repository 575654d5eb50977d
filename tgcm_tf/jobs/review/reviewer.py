"""`Reviewer`: finds the faults of passages. A fast model screens each one, and a stronger one judges the suspects."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from numbers import Real
from typing import NamedTuple

from tgcm_tf.corpus.text.languages import ENGLISH
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.review.calibration import CALIBRATION, Calibration
from tgcm_tf.jobs.review.diagnosis import Examiner
from tgcm_tf.jobs.review.evidence import Evidence, weigh_lone_sentence, weigh_paragraph
from tgcm_tf.jobs.review.findings import ORDER, Finding, order_finding, stray_finding
from tgcm_tf.jobs.review.passages import Draft, Passage
from tgcm_tf.jobs.review.repeats import find_repeats
from tgcm_tf.jobs.routing import WrongLanguage
from tgcm_tf.presets import MULTILINGUAL

_WHOLE, _PART = 12, 8  # a paragraph of more sentences than the first is read in parts of about the second
_OVERLAP = 2


class Reviewed(NamedTuple):
    """A passage and its findings, or the `error` that says why it was not checked."""

    passage: Passage
    findings: list[Finding]
    error: WrongLanguage | None = None


def check_threshold(threshold: object) -> None:
    if isinstance(threshold, bool) or not isinstance(threshold, Real) or not 0 < float(threshold) < 1:
        raise InputError(f"threshold must be a number above 0 and below 1, not {threshold!r}.")


class Reviewer:
    """Reviews the passages of drafts.

    Args:
        screen: It reads every passage.
        judge: It reads what the screen suspects. It may be the same.
        threshold: The least confidence to report. Under the default, the screen suspects more.
    """

    def __init__(
        self, screen: Examiner, judge: Examiner, threshold: float | None = None, calibration: Calibration | None = None
    ) -> None:
        self._screen, self._judge, self._calibration = screen, judge, calibration or CALIBRATION
        check_threshold(threshold := self._calibration.threshold if threshold is None else threshold)
        self._suspect = self._calibration.suspect * min(threshold / self._calibration.threshold, 1)
        self.threshold, self.identity = threshold, [screen.identity, judge.identity, threshold, self._calibration]

    def review(self, drafts: Sequence[Draft], threads: int = 1) -> Iterator[Reviewed]:
        """Each passage of each draft, in order. One thread works only when the next is asked for."""
        repeats = {key: found for draft in drafts for key, found in find_repeats(draft).items()}
        passages = [passage for draft in drafts for passage in draft.passages]
        work = self.review_passage, passages, [repeats[id(passage)] for passage in passages]
        if min(threads, len(passages)) < 2:
            yield from map(*work)
            return
        pool = ThreadPoolExecutor(threads)
        try:
            yield from pool.map(*work)
        finally:
            pool.shutdown(cancel_futures=True)

    def review_passage(self, passage: Passage, repeats: Sequence[Finding] = ()) -> Reviewed:
        """Its repeats, its strays, and at most one finding on the order of each part of it."""
        from tgcm_tf.ordering.cautions import language_known  # which a review from the cache should not wait for

        if passage.language != ENGLISH and self._judge.model.english:
            cause = f"not reviewed, since it seems to be in the language {passage.language!r} and not in English"
            advice = f"--model {MULTILINGUAL} reads it, but misses too many faults to give an all-clear."
            return Reviewed(passage, [], WrongLanguage(f"{passage.file}, line {passage.line}: {cause}. {advice}"))
        findings = [each for each in repeats if each.confidence >= self.threshold]
        if whole := [each for each in findings if not each.order]:
            return Reviewed(passage, whole[:1])
        with language_known():
            if len(passage.sentences) == 1:
                return Reviewed(passage, list(self._lone(passage)))
            for part in parts(passage.body):
                gone = {each.index for each in findings if each.kind != ORDER}
                for finding in self._findings(passage, [place for place in part if place not in gone]):
                    findings += [finding] if all(each.index != finding.index for each in findings) else []
        return Reviewed(passage, sorted(findings, key=lambda each: each.index))

    def screen(self, passage: Passage, part: Sequence[int]) -> Evidence:
        """The screen's evidence on the sentences at these places."""
        return _evidence(self._screen, passage, part)

    def weigh(self, passage: Passage, part: Sequence[int]) -> Evidence | None:
        """The judge's evidence on them, or None if the screen finds them sound."""
        if self._calibration.screen.fault(evidence := self.screen(passage, part)) < self._suspect:
            return None
        return evidence if self._judge is self._screen else _evidence(self._judge, passage, part)

    def _findings(self, passage: Passage, part: list[int]) -> Iterator[Finding]:
        """One fault hides another, so the sentences are read again as each finding would leave them."""
        while finding := self._likeliest(passage, part):
            if finding.kind == ORDER:
                hidden = self._likeliest(passage, [place for place in finding.order if place in part])
                if not hidden or hidden.kind == ORDER:
                    yield finding
                    return
                finding = hidden
            yield finding
            part.remove(finding.index)

    def _likeliest(self, passage: Passage, part: list[int]) -> Finding | None:
        if len(part) < 2 or not (evidence := self.weigh(passage, part)):
            return None
        order, strays = self._calibration.judge.chances(evidence)
        stray, index = max(((chance, index) for index, chance in strays.items()), default=(0.0, 0))
        if max(order, stray) < self.threshold:
            return None
        if stray > order:
            return stray_finding(passage, part[index], stray)
        searched = self._judge.best_orders([passage.sentences[place] for place in part])
        return order_finding(passage, part, searched | evidence.diagnosis.log_probs, order)

    def _lone(self, passage: Passage) -> Iterator[Finding]:
        features = weigh_lone_sentence(passage.sentences[0], passage.context, self._screen, self._judge)
        if features and (confidence := self._calibration.lone_chance(features)) >= self.threshold:
            yield stray_finding(passage, 0, confidence)


def _evidence(examiner: Examiner, passage: Passage, part: Sequence[int]) -> Evidence:
    sentences = [passage.sentences[place] for place in part]
    return weigh_paragraph(sentences, passage.context, examiner.diagnose(sentences))


def parts(places: range) -> list[range]:
    """The runs of a paragraph's sentences that are read together.

    >>> parts(range(1, 5)), parts(range(14))
    ([range(1, 5)], [range(0, 8), range(6, 14)])
    """
    count = len(places)
    number = 1 if count <= _WHOLE else math.ceil((count - _OVERLAP) / (_PART - _OVERLAP))
    starts = [(count - _OVERLAP) * index // number for index in range(number + 1)]
    return [places[start : following + _OVERLAP] for start, following in pairwise(starts)]
