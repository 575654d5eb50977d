"""Fits the constants of `review` on validation data, or scores it and prints the tables of docs/review.md.

Each paragraph is reviewed in a Markdown document with its neighbours, as it is or with one fault. The models' answers
go to the review's cache, so a second run is fast.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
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
from tgcm_tf.jobs.review.calibration import CALIBRATION, CALIBRATION_FILE, Calibration, Weights
from tgcm_tf.jobs.review.diagnosis import Examiner
from tgcm_tf.jobs.review.evidence import weigh_lone_sentence
from tgcm_tf.jobs.review.examiners import examiners
from tgcm_tf.jobs.review.findings import ORDER, Finding
from tgcm_tf.jobs.review.passages import Passage, leads_on, read_draft
from tgcm_tf.jobs.review.repeats import find_repeats
from tgcm_tf.jobs.review.reviewer import Reviewer, parts
from tgcm_tf.presets import CAREFUL

FALSE_ALARMS = 0.007  # that `--fit` allows in each group, which leaves room under 1% for chance
SUSPECTS = 0.2  # the share of sound paragraphs that the screen passes on, which sets a review's speed
RIDGE = 1.0
MODERN = "techdocs", "essays", SECTIONS
UNSEEN = "carpentry/", "tokio/"  # projects of `techdocs` that no model is trained on
FAULTS = {"stray": "A stray", "shuffled": "Shuffled", "moved": "One moved", "same": "A stray from the same document"}
FAULTS[LONE] = "A stray alone"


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
    """A row to fit. Of the two `allowed` kinds of finding, `label` is the right one's number from 1, or 0."""

    kind: str
    features: Weights
    allowed: tuple[bool, bool]
    label: int


def trial_of(corpus: str, case: Case) -> Trial:
    # Escaped, so that no paragraph is taken for a list or a heading.
    paragraphs = (as_line(" ".join(each)) for each in (*case.before, case.sentences, *case.after))
    text = "\n\n".join(re.sub(r"[!-/:-@[-`{-~]", r"\\\g<0>", each) for each in paragraphs)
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
    read = [(trial.case, trial.passage) for trial in trials if trial.passage]
    sound = [
        screen.diagnose(p.sentences).fault for case, p in read if case.kind == SOUND and 1 < len(p.sentences) <= 12
    ]
    calibration = CALIBRATION._replace(prior=prior, screen=round(float(np.quantile(sound, 1 - SUSPECTS)), 2))
    reviewer, weights = Reviewer(screen, judge, calibration=calibration), shares(trials, prior)
    order, stray = _regression([each for case, p in read for each in _paragraph_example(case, p, reviewer)], weights)
    lone, _ = _regression([each for case, p in read for each in _lone_example(case, p, screen, judge)], weights)
    calibration = calibration._replace(order=order, stray=stray, lone=lone, threshold=0.01)
    reviewer = Reviewer(screen, judge, calibration=calibration)
    groups = groups_of([outcome_of(trial, reviewer) for trial in trials if trial.case.kind == SOUND])
    bounded = (groups[name] for name in (*(f"`{name}`" for name in MODERN), "The nine prose sets"))
    least = max(np.quantile([each.confidence for each in rows], 1 - FALSE_ALARMS, method="higher") for rows in bounded)
    return calibration._replace(threshold=float(np.floor(100 * least) + 1) / 100)


def _paragraph_example(case: Case, passage: Passage, reviewer: Reviewer) -> Iterator[Example]:
    """A paragraph that is read in several parts is left out, since its fault may be in any of them."""
    sentences = passage.sentences
    part, *others = parts(len(sentences) - leads_on(sentences[-1]))
    is_wanted = len(part) > 1 and not others and case.kind in (SOUND, *STRAYS, *ORDERS)
    if is_wanted and (evidence := reviewer.weigh(passage, part)):
        rest = [each for index, each in enumerate(sentences) if index != evidence.stray]
        label = 1 if case.kind in ORDERS else 2 * (case.kind in STRAYS and _is_sound(rest, case))
        yield Example(case.kind, evidence.features, (True, evidence.stray is not None), label)


def _lone_example(case: Case, passage: Passage, screen: Examiner, judge: Examiner) -> Iterator[Example]:
    is_wanted = len(passage.sentences) == 1 and case.kind in (SOUND, SPLIT, LONE)
    if is_wanted and (features := weigh_lone_sentence(passage.sentences[0], passage.context, screen, judge)):
        yield Example(case.kind, features, (True, False), int(case.kind == LONE))


def _regression(examples: list[Example], weights: dict[str, float]) -> list[dict[str, float]]:
    """The weights of each of two kinds of finding, by multinomial logistic regression with a ridge penalty."""
    names = sorted(set(chain.from_iterable(each.features for each in examples)))
    features = np.array([[each.features.get(name, 0.0) for name in names] for each in examples])
    barred = np.where([(True, *each.allowed) for each in examples], 0.0, -1e9)
    wanted, counts = np.eye(3)[[each.label for each in examples]], np.array([weights[each.kind] for each in examples])
    counts *= wanted[:, 1:].sum() / (counts @ wanted[:, 1:]).sum()  # so that a fault counts once against the penalty
    penalty = RIDGE * np.array([[name != "constant"] for name in names])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        table = flat.reshape(-1, 2)
        logits = np.pad(features @ table, [(0, 0), (1, 0)]) + barred
        logs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        slope = features.T @ (counts[:, None] * (np.exp(logs) - wanted))[:, 1:] + penalty * table
        return (penalty * table**2).sum() / 2 - counts @ (wanted * logs).sum(axis=1), slope.ravel()

    table = minimize(loss, np.zeros(2 * len(names)), jac=True, method="BFGS").x.reshape(-1, 2)
    return [dict(zip(names, column.round(3).tolist(), strict=True)) for column in table.T]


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
            write_json(CALIBRATION_FILE, calibration._asdict())
        reviewer = Reviewer(screen, judge, calibration=calibration)
        print_tables([outcome_of(trial, reviewer) for trial in trials], calibration)


if __name__ == "__main__":
    sys.exit(run(main))
