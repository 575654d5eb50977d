"""Choosing the best option of a multiple-choice question."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tgcm_tf.corpus import Record
from tgcm_tf.corpus.exams.wording import AS_GIVEN, NONE
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.exams.parts import named_by
from tgcm_tf.jobs.exams.reasons import Spread, percent
from tgcm_tf.ordering import Orderer

_LEAST = 1e-12


class Choice(NamedTuple):
    """The best option. `sentences` are those that it lists, and None for "None of these"."""

    option: str | None
    sentences: list[int] | None
    confidence: float
    notes: list[str]


def choose_order(model: Orderer, record: Record, spread: Spread) -> Choice:
    """Chooses among options that list orders. The paragraph is read again only for one that the search did not find."""

    def read(option: str) -> list[int]:
        as_given = record.unpinned if AS_GIVEN.match(option) else []
        return record.completed(as_given or named_by(option, record))

    listed = _listed(record, read)
    if all(tuple(order) in spread.log_probs for order in listed.values()):
        logs = [spread.log_probs[tuple(order)] for order in listed.values()]
    else:
        logs = [score.log_prob for score in model.score_orders(record.sentences, listed.values())]
    return _choose(record, listed, logs, math.factorial(len(record.unpinned)), spread.mass)


def choose_sentence(record: Record, chances: list[float]) -> Choice:
    """Chooses among options that name one sentence or slot each, or all but one."""

    def read(option: str) -> list[int]:
        named = named_by(option, record)
        left_out = [index for index in range(len(chances)) if index not in named and record.labels[index]]
        return named if len(named) == 1 else left_out if len(left_out) == 1 else []

    listed = _listed(record, read)
    return _choose(record, listed, [math.log(max(chances[i], _LEAST)) for (i,) in listed.values()], len(chances), 1.0)


def _listed(record: Record, read: Callable[[str], list[int]]) -> dict[str, list[int]]:
    """The sentences that each option names, by the option's label. An option that `read` cannot read is left out."""
    if listed := {name: found for name, text in record.options.items() if (found := read(text))}:
        return listed
    raise InputError(f"{record.where}: no option can be read with the labels {' '.join(record.labels)}.")


def _choose(record: Record, listed: dict[str, list[int]], log_probs: list[float], possible: int, mass: float) -> Choice:
    """Options have equal priors, so "None of these" gets the mean probability of the answers that are not offered."""
    logs = dict(zip(listed, log_probs, strict=True))
    offered = {tuple(found): math.exp(logs[name]) for name, found in listed.items()}
    notes = []
    for name, text in record.options.items():
        if NONE.match(text):
            logs[name] = math.log(max(mass - sum(offered.values()), _LEAST) / max(possible - len(offered), 1))
        elif name not in listed:
            notes.append(f'Option ({name}), "{text}", does not fit the labels, so it was left out.')
    total = np.logaddexp.reduce(list(logs.values()))
    best, *others = sorted(logs, key=lambda name: -logs[name])
    notes[:0] = [f"Option ({name}) is next best, at {percent(math.exp(logs[name] - total))}." for name in others[:1]]
    return Choice(best, listed.get(best), math.exp(logs[best] - total), notes)
