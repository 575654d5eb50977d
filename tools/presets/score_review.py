"""Fits the constants of `review` on validation data, or scores it and prints the tables of docs/review.md.

Each paragraph is reviewed in a Markdown document with its neighbours, as it is or with one fault. The models' answers
go to the review's cache, so a second run is fast.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from faults import LONE, ORDERS, SECTIONS, SOUND, SPLIT, STRAYS, Case, spoiled
from scipy.optimize import minimize
from tables import print_table

from corpora import PROSE
from tgcm_tf.cli.console import run
from tgcm_tf.cli.options import add_model, load_model, whole_number
from tgcm_tf.core.files import write_json
from tgcm_tf.core.paragraphs import as_line
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.text.lines import Text
from tgcm_tf.jobs.review.cache import Cache, cache_folder
from tgcm_tf.jobs.review.calibration import CALIBRATION, CALIBRATION_FILE, Calibration, Regression
from tgcm_tf.jobs.review.diagnosis import Examiner
from tgcm_tf.jobs.review.evidence import Evidence, Features, weigh_lone_sentence
from tgcm_tf.jobs.review.examiners import examiners
from tgcm_tf.jobs.review.findings import ORDER, Finding
from tgcm_tf.jobs.review.passages import Passage, read_draft
from tgcm_tf.jobs.review.repeats import find_repeats
from tgcm_tf.jobs.review.reviewer import Reviewer, parts
from tgcm_tf.presets import CAREFUL

FALSE_ALARMS = 0.007  # that `--fit` allows in each group, which leaves room under 1% for chance
SUSPECTS = 0.05  # the share of sound paragraphs that the screen passes on. More is slower and finds few more
RIDGE = 1.0
MODERN = "techdocs", "essays", SECTIONS
UNSEEN = "carpentry/", "tokio/"  # projects of `techdocs` that no model is trained on
FAULTS = {"stray": "A stray", "shuffled": "Shuffled", "moved": "One moved", "same": "A stray from the same document"}
FAULTS[LONE] = "A stray alone"

Weighed = tuple[Case, list[str], Evidence]


class Trial(NamedTuple):
    """A case as the review reads it. `passage` is None if it is skipped."""

    corpus: str
    case: Case
    passage: Passage | None
    repeats: list[Finding]


class Outcome(NamedTuple):
    """A trial's surest finding. It is `right` if it names the fault, and `mended` if it gives the sound paragraph."""

    trial: Trial
    confidence: float = 0.0
    right: bool = False
    mended: bool = False


class Example(NamedTuple):
    """The features of each fault that a case could have, by `order` or a stray's index, and the right one."""

    kind: str
    faults: dict[int | str, Features]
    fault: int | str | None


def trial_of(corpus: str, case: Case) -> Trial:
    # Signs become entities, so that none is taken for markup. A backslash would make `\(` open mathematics.
    paragraphs = (as_line(" ".join(each)) for each in (*case.before, case.sentences, *case.after))
    text = "\n\n".join(re.sub(r"[!-/:-@[-`{-~]", lambda sign: f"&#{ord(sign[0])};", each) for each in paragraphs)
    draft = read_draft(Text(text), Choices("markdown"))
    passage = next((each for each in draft.passages if each.line == 2 * len(case.before) + 1), None)
    return Trial(corpus, case, passage, find_repeats(draft).get(id(passage), []))


def outcome_of(trial: Trial, reviewer: Reviewer) -> Outcome:
    if not trial.passage or not (findings := reviewer.review_passage(trial.passage, trial.repeats).findings):
        return Outcome(trial)
    first, kind = max(findings, key=lambda each: each.confidence), trial.case.kind
    mended = kind not in (SOUND, SPLIT) and _is_sound(first.mended, trial.case)
    return Outcome(trial, first.confidence, first.kind == ORDER if kind in ORDERS else mended, mended)


def _is_sound(sentences: list[str], case: Case) -> bool:
    return as_line(" ".join(sentences)) == as_line(" ".join(case.sound))


def groups_of(outcomes: list[Outcome]) -> dict[str, list[Outcome]]:
    groups = {f"`{name}`": [each for each in outcomes if each.trial.corpus == name] for name in (*MODERN, *PROSE)}
    unseen = [each for each in groups["`techdocs`"] if each.trial.case.document.startswith(UNSEEN)]
    prose = [each for each in outcomes if each.trial.corpus in PROSE]
    first, *others = groups.items()
    return dict([first, ("Its unseen project", unseen), *others, ("The nine prose sets", prose)])


def shares(trials: list[Trial], prior: float) -> dict[str, float]:
    """The weight of one trial of each kind, in a text where `prior` of the paragraphs have a fault."""
    counts, faults = Counter(trial.case.kind for trial in trials), (*STRAYS, *ORDERS)
    wanted = {SOUND: 1 - prior, SPLIT: 1 - prior, LONE: prior / len(faults)} | dict.fromkeys(
        faults, prior / len(faults)
    )
    return {kind: wanted[kind] / count for kind, count in counts.items()}


def fit(trials: list[Trial], screen: Examiner, judge: Examiner, prior: float) -> Calibration:
    """The screen is fitted first, then the judge on what that passes on, and then the threshold."""
    read, weights = [(trial.case, trial.passage) for trial in trials if trial.passage], shares(trials, prior)
    screened = _weighed(read, Reviewer(screen, judge).screen)
    calibration = CALIBRATION._replace(prior=prior, screen=_regression(_examples(screened), weights), threshold=0.01)
    sound = [calibration.screen.fault(evidence) for case, _, evidence in screened if case.kind == SOUND]
    calibration = calibration._replace(suspect=round(float(np.quantile(sound, 1 - SUSPECTS)), 5))
    judged = _examples(_weighed(read, Reviewer(screen, judge, calibration=calibration).weigh))
    lone = _regression(list(_lone_examples(read, screen, judge)), weights).order
    calibration = calibration._replace(judge=_regression(judged, weights), lone=lone)
    reviewer = Reviewer(screen, judge, calibration=calibration)
    groups = groups_of([outcome_of(trial, reviewer) for trial in trials if trial.case.kind == SOUND])
    bounded = (groups[name] for name in (*(f"`{name}`" for name in MODERN), "The nine prose sets"))
    least = max(np.quantile([each.confidence for each in rows], 1 - FALSE_ALARMS, method="higher") for rows in bounded)
    return calibration._replace(threshold=float(np.floor(100 * least) + 1) / 100)


def _weighed(read: list[tuple[Case, Passage]], weigh: Callable[[Passage, range], Evidence | None]) -> list[Weighed]:
    """A paragraph that is read in several parts is left out, since its fault may be in any of them."""
    weighed = []
    for case, passage in read:
        part, *others = parts(passage.body)
        is_wanted = len(part) > 1 and not others and case.kind in (SOUND, *STRAYS, *ORDERS)
        if is_wanted and (evidence := weigh(passage, part)):
            weighed.append((case, passage.sentences, evidence))
    return weighed


def _examples(weighed: list[Weighed]) -> list[Example]:
    def example(case: Case, sentences: list[str], evidence: Evidence) -> Example:
        strays = (at for at in evidence.strays if _is_sound(sentences[:at] + sentences[at + 1 :], case))
        faults: dict[int | str, Features] = {ORDER: evidence.order, **dict(evidence.strays.items())}
        return Example(case.kind, faults, ORDER if case.kind in ORDERS else next(strays, None))

    return [example(*each) for each in weighed]


def _lone_examples(read: list[tuple[Case, Passage]], screen: Examiner, judge: Examiner) -> Iterator[Example]:
    """With one kind of fault, the regression's weights for `order` are those of a plain logistic one."""
    for case, passage in read:
        is_wanted = len(passage.sentences) == 1 and case.kind in (SOUND, SPLIT, LONE)
        if is_wanted and (features := weigh_lone_sentence(passage.sentences[0], passage.context, screen, judge)):
            yield Example(case.kind, {ORDER: features}, ORDER if case.kind == LONE else None)


def _regression(examples: list[Example], weights: dict[str, float]) -> Regression:
    """Fits by maximum likelihood with a ridge penalty. The table has a row for each fault of each example."""
    rows = [
        (number, fault == each.fault, {(fault == ORDER, name): value for name, value in features.items()})
        for number, each in enumerate(examples)
        for fault, features in each.faults.items()
    ]
    names = sorted({name for *_, features in rows for name in features})
    table = np.array([[features.get(name, 0.0) for name in names] for *_, features in rows])
    owners, right = np.array([row[0] for row in rows]), np.array([row[1] for row in rows])
    counts = np.array([weights[each.kind] for each in examples])
    counts /= counts[owners[right]].mean()  # so that a fault counts once against the penalty
    penalty = RIDGE * np.array([name != "constant" for _, name in names])

    def loss(fitted: np.ndarray) -> tuple[float, np.ndarray]:
        logits, totals = table @ fitted, np.zeros(len(examples))
        np.logaddexp.at(totals, owners, logits)
        slope = table.T @ (counts[owners] * (np.exp(logits - totals[owners]) - right)) + penalty * fitted
        return counts @ totals - counts[owners] @ (right * logits) + penalty @ fitted**2 / 2, slope

    fitted = dict(zip(names, minimize(loss, np.zeros(len(names)), jac=True).x.round(3).tolist(), strict=True))
    return Regression(
        *({name: w for (kind, name), w in fitted.items() if kind == is_order} for is_order in (True, False))
    )


def print_tables(outcomes: list[Outcome], calibration: Calibration) -> None:
    def of_kind(rows: list[Outcome], kind: str) -> list[Outcome]:
        return [row for row in rows if row.trial.case.kind == kind]

    def found_cells(rows: list[Outcome]) -> list[str]:
        sound = [row.confidence > 0 for row in of_kind(rows, SOUND)]
        found = (_percent([row.right for row in of_kind(rows, kind)]) for kind in FAULTS)
        return [f"{len(sound):,}", _percent(sound, 1), f"{len(of_kind(rows, 'stray')):,}", *found]

    def mended_cells(rows: list[Outcome]) -> list[str]:
        return [_percent([row.mended for row in of_kind(rows, kind)]) for kind in ORDERS]

    def confidence_cells(rows: list[Outcome]) -> list[str]:
        counts = [weights[row.trial.case.kind] for row in rows]
        means = (np.average([getattr(row, name) for row in rows], weights=counts) for name in ("confidence", "right"))
        return [f"{mean:.2f}" for mean in means]

    groups, weights = groups_of(outcomes), shares([each.trial for each in outcomes], calibration.prior)
    print_table(("Sound paragraphs", "Flagged", "With each fault", *FAULTS.values()), groups, found_cells)
    print_table([FAULTS[kind] for kind in ORDERS], groups, mended_cells)
    flagged = [each for each in outcomes if each.confidence and each.trial.case.kind not in (SPLIT, LONE)]
    edges = pairwise(
        sorted({calibration.threshold, *(edge for edge in (0.5, 0.8, 1.0) if edge > calibration.threshold)})
    )
    bins = {f"{low} to {high}": [each for each in flagged if low < each.confidence <= high] for low, high in edges}
    print_table(("Mean", "Right"), {name: rows for name, rows in bins.items() if rows}, confidence_cells, "Confidence")


def _percent(flags: list[bool], digits: int = 0) -> str:
    return f"{100 * np.mean(flags):.{digits}f}" if flags else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add, number = parser.add_argument, whole_number(1)
    add("--data", type=Path, required=True, help="holds CORPUS/{valid,test}.jsonl.gz")
    add("--fit", action="store_true", help=f"write {CALIBRATION_FILE.name}, and score it on the validation files")
    add("--prior", type=float, default=CALIBRATION.prior, help="the share of faulty paragraphs (default: %(default)s)")
    add("--sound", metavar="N", type=number, default=600, help="of each set, and a third of a prose set (default: 600)")
    add("--faulty", metavar="N", type=number, default=120, help="likewise, for each fault (default: 120)")
    add_model(parser, CAREFUL)
    args = parser.parse_args()
    split, sizes = "valid" if args.fit else "test", dict.fromkeys(MODERN, 1) | dict.fromkeys(PROSE, 3)
    trials = [
        trial_of(name, case)
        for name, part in sizes.items()
        for case in spoiled(args.data, name, split, args.sound // part, args.faulty // part)
    ]
    with Cache(cache_folder()) as cache:
        screen, judge = examiners(args.model, lambda: load_model(args, "auto"), cache)
        calibration = fit(trials, screen, judge, args.prior) if args.fit else CALIBRATION
        if args.fit:
            write_json(CALIBRATION_FILE, calibration.to_dict())
        reviewer = Reviewer(screen, judge, calibration=calibration)
        print_tables([outcome_of(trial, reviewer) for trial in trials], calibration)


if __name__ == "__main__":
    sys.exit(run(main))
