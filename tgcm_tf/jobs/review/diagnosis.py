"""A model's odds that a paragraph has a fault, by Bayes's rule: a shuffle, one moved sentence, or a stray.

With no fault, the likelihood is the model's probability of the given order. With a fault, it is the mean probability
of the orders that the fault could have turned into the given one.
"""

import math
import threading
from collections.abc import Callable, Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from tgcm_tf.jobs.review.cache import Cache
from tgcm_tf.jobs.review.moves import Order, placings

if TYPE_CHECKING:
    from tgcm_tf.ordering import Orderer

_TINY = 1e-12
_ORDERS = 8  # that a search adds to those that are one move away


class Diagnosis(NamedTuple):
    """The log-odds of each fault in a paragraph, against its having none.

    Attributes:
        order: That it is shuffled, or that one sentence has moved.
        foreign: That each sentence is from elsewhere, whatever its place. It is empty if the model cannot tell.
        unplaced: What each sentence's place adds to that. A stray could be anywhere, so it seldom fits its place.
        log_probs: The model's, of the order given and of those that are one move from it.
    """

    order: float
    foreign: list[float]
    unplaced: list[float]
    log_probs: dict[Order, float]


class Examiner:
    """A model that is opened on first use, and whose answers are kept in a cache. Threads may share it.

    Args:
        open_model: Opens the model.
        identity: Tells it from other models in the `cache`.
    """

    def __init__(self, open_model: Callable[[], "Orderer"], identity: str = "", cache: Cache | None = None) -> None:
        self.identity, self._open, self._cache = identity, open_model, cache
        self._model: Orderer | None = None
        self._opening = threading.Lock()

    @property
    def model(self) -> "Orderer":
        with self._opening:
            if self._model is None:
                self._model = self._open()
            return self._model

    def diagnose(self, sentences: list[str]) -> Diagnosis:
        """Reads two or more sentences once."""
        count, each = len(sentences), placings(len(sentences))
        orders = sorted(set(chain(*each)))  # the order given comes first
        logs, belongs = self._remembered("placings", sentences, lambda: self._score(sentences, orders))
        (given, *others), log_probs = logs, dict(zip(orders, logs, strict=True))
        shuffled = math.log(max(-math.expm1(given), _TINY) / (math.factorial(count) - 1))
        unplaced = [_log_mean(map(log_probs.__getitem__, placed)) - given for placed in each]
        foreign = [-_log_odds(chance) for chance in belongs or ()]
        return Diagnosis(_log_mean([shuffled, _log_mean(others)]) - given, foreign, unplaced, log_probs)

    def support(self, sentence: str, others: list[str]) -> float:
        """The log-odds that a sentence belongs with the others. To a model that cannot tell, it surely does."""
        belongs = self._remembered("belongs", [sentence, others], lambda: self.model.score([*others, sentence]).belongs)
        return _log_odds(belongs[-1] if belongs else 1.0)

    def best_orders(self, sentences: list[str]) -> dict[Order, float]:
        """The likeliest few orders, with their log-probabilities."""

        def search() -> list[tuple[list[int], float]]:
            best = self.model.order(sentences, top=_ORDERS)
            return [(each.order, each.log_prob) for each in (best, *best.alternatives)]

        return {tuple(order): log_prob for order, log_prob in self._remembered("best", sentences, search)}

    def _score(self, sentences: list[str], orders: list[Order]) -> tuple[list[float], list[float] | None]:
        scores = self.model.score_orders(sentences, orders)
        return [score.log_prob for score in scores], scores[0].belongs

    def _remembered(self, question: str, about: Any, ask: Callable[[], Any]) -> Any:
        return self._cache.remembered([self.identity, question, about], ask) if self._cache else ask()


def _log_odds(probability: float) -> float:
    probability = min(max(probability, _TINY), 1 - _TINY)
    return math.log(probability / (1 - probability))


def _log_mean(logs: Iterable[float]) -> float:
    top = max(listed := list(logs))
    return top + math.log(math.fsum(math.exp(log - top) for log in listed) / len(listed))
