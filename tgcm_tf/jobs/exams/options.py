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

    def log_probs(orders: list[list[int]]) -> list[float]:
        if all(tuple(order) in spread.log_probs for order in orders):
            return [spread.log_probs[tuple(order)] for order in orders]
        return [score.log_prob for score in model.score_orders(record.sentences, orders)]

    return _choose(record, read, log_probs, math.factorial(len(record.unpinned)), spread.mass)


def choose_sentence(record: Record, chances: list[float]) -> Choice:
    """Chooses among options that name one sentence or slot each, or all but one."""

    def read(option: str) -> list[int]:
        named = named_by(option, record)
        left_out = [index for index in range(len(chances)) if index not in named and record.labels[index]]
        return named if len(named) == 1 else left_out if len(left_out) == 1 else []

    def log_probs(named: list[list[int]]) -> list[float]:
        return [math.log(max(chances[index], _LEAST)) for (index,) in named]

    return _choose(record, read, log_probs, len(chances), 1.0)


def _choose(
    record: Record,
    read: Callable[[str], list[int]],
    log_probs: Callable[[list[list[int]]], list[float]],
    possible: int,
    mass: float,
) -> Choice:
    """Each option is as likely as the next beforehand, so "None of these" has the mean of the answers not offered."""
    listed = {name: found for name, text in record.options.items() if (found := read(text))}
    if not listed:
        raise InputError(f"{record.where}: no option can be read with the labels {' '.join(record.labels)}.")
    logs = dict(zip(listed, log_probs(list(listed.values())), strict=True))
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
