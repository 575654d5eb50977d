"""What the models return, as plain types that need no TensorFlow."""

import math
from dataclasses import dataclass
from typing import Any

DEFAULT_BEAM = 8


@dataclass(frozen=True)
class Ordering:
    """A paragraph put in order.

    Attributes:
        order: `order[k]` is the input index of the sentence placed k-th.
        sentences: The caller's own strings, reordered.
        log_prob: The logarithm of the probability of this whole order.
    """

    order: list[int]
    sentences: list[str]
    log_prob: float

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
        }
