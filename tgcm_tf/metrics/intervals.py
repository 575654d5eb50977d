"""Scores kept paragraph by paragraph, and the 95% bootstrap intervals drawn from them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import keras
import numpy as np

from tgcm_tf.corpus.paragraphs import as_line
from tgcm_tf.errors import InputError
from tgcm_tf.metrics.order import OrderMetric, standard_metrics

_CHUNK = 1024
_RESAMPLES = 2000


class Tally(NamedTuple):
    """One metric's value and weight for each paragraph."""

    values: np.ndarray
    weights: np.ndarray


def tally(
    paragraphs: Sequence[Sequence[str]], orders: Sequence[Sequence[int]], metrics: Iterable[OrderMetric] | None = None
) -> dict[str, Tally]:
    """Scores predicted orders, with identical sentences interchangeable.

    Args:
        paragraphs: Sentences in the author's order.
        orders: For each paragraph, the author's index of the sentence placed at each position.
        metrics: By default, the standard ones.
    """
    labels = []
    for sentences in paragraphs:
        lines = [as_line(sentence) for sentence in sentences]
        labels.append([lines.index(line) for line in lines])
    true = keras.utils.pad_sequences(labels, padding="post", value=-1)
    picks = [[row[index] for index in order] for row, order in zip(labels, orders, strict=True)]
    predicted = keras.utils.pad_sequences(picks, padding="post", value=-1)
    tallies = {}
    for metric in standard_metrics() if metrics is None else metrics:
        parts = [
            metric.per_paragraph(true[i : i + _CHUNK], predicted[i : i + _CHUNK]) for i in range(0, len(true), _CHUNK)
        ]
        tallies[metric.name] = Tally(*(np.concatenate(column).astype(float) for column in zip(*parts, strict=True)))
    return tallies


def estimate(scores: Tally) -> float:
    """The metric over all the paragraphs."""
    return float(np.average(scores.values, weights=scores.weights))


def interval(scores: Tally, seed: int = 0) -> tuple[float, float]:
    """The 95% percentile interval of `estimate`, from 2,000 resamples of the paragraphs."""
    values, weights = (column[scores.weights > 0] for column in scores)
    random = np.random.default_rng(seed)
    draws = (random.integers(len(values), size=len(values)) for _ in range(_RESAMPLES))
    low, high = np.quantile([estimate(Tally(values[draw], weights[draw])) for draw in draws], [0.025, 0.975])
    return float(low), float(high)


def summarize(tallies: dict[str, Tally], minus: dict[str, Tally] | None = None, seed: int = 0) -> dict[str, Any]:
    """Each metric by name, and their `intervals`.

    With `minus`, another system's tallies, these are of the difference. The intervals are then paired:
    each resample draws the same paragraphs for both systems.
    """
    if minus is not None:
        if not all(np.array_equal(scores.weights, minus[name].weights) for name, scores in tallies.items()):
            raise InputError("A paired interval needs both systems' scores on the same paragraphs.")
        tallies = {name: Tally(mine.values - minus[name].values, mine.weights) for name, mine in tallies.items()}
    intervals = {name: list(interval(scores, seed)) for name, scores in tallies.items()}
    return {**{name: estimate(scores) for name, scores in tallies.items()}, "intervals": intervals}
