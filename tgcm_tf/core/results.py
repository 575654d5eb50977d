"""The result types that models return: plain dataclasses that need no TensorFlow."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from tgcm_tf.core.flow import log_belongs


def coherence(log_prob: Any, count: Any, ops: Any = None) -> Any:
    """The geometric mean probability of all steps but the last. `ops` is TensorFlow, or None for numbers."""
    exp, maximum = (ops.exp, ops.maximum) if ops else (math.exp, max)
    return exp(log_prob / maximum(count - 1, 1))


@dataclass(frozen=True)
class Result:
    """The base class of results, which can be converted to JSON."""

    def to_dict(self) -> dict[str, Any]:
        """The fields under their Python names, ready for JSON."""
        return asdict(self)


@dataclass(frozen=True)
class Ordering:
    """A paragraph put in order.

    Attributes:
        order: `order[k]` is the input index of the sentence placed k-th.
        sentences: The caller's own strings, reordered.
        log_prob: The logarithm of the probability of this whole order.
        alternatives: The next best orders, if `top` asked for them.

    >>> result = Ordering.of(["Then B.", "First A."], [1, 0], math.log(0.9))
    >>> result.sentences, round(result.probability, 2)
    (['First A.', 'Then B.'], 0.9)
    """

    order: list[int]
    sentences: list[str]
    log_prob: float
    alternatives: list["Ordering"] = field(default_factory=list)

    @classmethod
    def of(cls, sentences: Sequence[str], order: list[int], log_prob: float) -> "Ordering":
        """Builds an ordering from the input sentences and their order."""
        return cls(order, [sentences[index] for index in order], log_prob)

    @property
    def probability(self) -> float:
        """The probability of this whole order."""
        return math.exp(self.log_prob)

    def to_dict(self) -> dict[str, Any]:
        """The fields under their Python names, ready for JSON."""
        return {
            "order": self.order,
            "sentences": self.sentences,
            "probability": self.probability,
            "log_prob": self.log_prob,
            "alternatives": [other.to_dict() for other in self.alternatives],
        }


@dataclass(frozen=True)
class Score:
    """A paragraph's score: how likely a model finds the order in which it was given.

    Attributes:
        sentences: The caller's own strings, as given.
        steps: `steps[k]` is the probability of the k-th sentence among those not yet placed. The last is 1.
        log_prob: The sum of their logarithms.
        coherence: The geometric mean of all steps but the last. It falls as paragraphs grow, so compare like lengths.
        weakest: The index of the lowest step: the sentence that least follows from those before it, or 0 for
            a poor opening. A single sentence has none.
        belongs: For each sentence, the probability that it is part of this paragraph.
        flow: The probability that the paragraph is in order and has no stray sentence. It is comparable across
            lengths. Like `belongs`, it is None from a model that was not trained for it.

    >>> score = Score.from_log_steps(["A", "B", "C"], [math.log(0.9), math.log(0.4), 0.0])
    >>> round(score.probability, 2), round(score.coherence, 2), score.weakest
    (0.36, 0.6, 1)
    """

    sentences: list[str]
    steps: list[float]
    log_prob: float
    coherence: float
    weakest: int | None
    belongs: list[float] | None = None
    flow: float | None = None

    @classmethod
    def from_log_steps(
        cls,
        sentences: list[str],
        logs: Sequence[float],
        belonging: Sequence[float] | None = None,
        flow: float | None = None,
    ) -> "Score":
        """Builds a score from log-probabilities, which do not underflow. `belonging` holds log-odds."""
        total, weakest = math.fsum(logs), min(range(len(logs) - 1), key=logs.__getitem__, default=None)
        score = cls(sentences, [math.exp(log) for log in logs], total, coherence(total, len(logs)), weakest)
        if belonging is None:
            return score
        import numpy as np  # here, so that `tgcm --help` does not wait for it

        odds = np.array(belonging)
        belongs = np.exp(log_belongs(odds, np)).tolist() if len(odds) > 1 else [1.0]
        return replace(score, belongs=belongs, flow=flow)

    @property
    def probability(self) -> float:
        """The probability of this whole order."""
        return math.exp(self.log_prob)

    def to_dict(self) -> dict[str, Any]:
        """The fields under their Python names, ready for JSON."""
        return {**asdict(self), "probability": self.probability}


@dataclass(frozen=True)
class Insertion(Result):
    """A sentence put into a paragraph.

    Attributes:
        position: Its index in `sentences`; 0 is the front.
        sentences: The paragraph with the sentence in that place.
        probabilities: The probability of each of the n + 1 positions. They sum to 1.

    >>> Insertion(1, ["A.", "New.", "B."], [0.1, 0.7, 0.2]).to_dict()["position"]
    1
    """

    position: int
    sentences: list[str]
    probabilities: list[float]


@dataclass(frozen=True)
class OddOne(Result):
    """The sentence that least belongs with the others, and their order without it.

    Attributes:
        odd: Its input index.
        probabilities: For each input sentence, the probability that it is the odd one. They sum to 1.
        order: The input indices of the rest, in order.
        sentence: The odd sentence.
        sentences: The rest, in order.

    >>> result = OddOne.of(["Then B.", "Stray.", "First A."], 1, [0.1, 0.8, 0.1], [1, 0])
    >>> result.order, result.sentence
    ([2, 0], 'Stray.')
    """

    odd: int
    probabilities: list[float]
    order: list[int]
    sentence: str
    sentences: list[str]

    @classmethod
    def of(cls, sentences: Sequence[str], odd: int, probabilities: list[float], rest: list[int]) -> "OddOne":
        """Builds the result. `rest` is the order of the other sentences, numbered without the odd one."""
        order = [index + (index >= odd) for index in rest]
        return cls(odd, probabilities, order, sentences[odd], [sentences[index] for index in order])
