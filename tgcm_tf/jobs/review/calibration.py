"""The constants that turn a review's evidence into a confidence. `tools/presets/score_review.py` fits them."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")

Weights = Mapping[str, float]


class Calibration(NamedTuple):
    """A multinomial logistic regression, and the two cut-offs that go with it.

    Attributes:
        prior: The share of paragraphs that is taken to have a fault. The weights include it.
        screen: The least log-odds of a fault at which the screen passes a paragraph to the judge.
        threshold: The default for the least confidence to report.
        order, stray: Each feature's weight in the log-odds of that finding, against a sound paragraph.
        lone: The same for a paragraph of one sentence that belongs nowhere.
    """

    prior: float
    screen: float
    threshold: float
    order: Weights
    stray: Weights
    lone: Weights

    def confidences(self, features: Weights, has_stray: bool) -> tuple[float, float]:
        """The chances that an `order` finding would be right, and that a `stray` one would."""
        order, stray = _odds(self.order, features), _odds(self.stray, features) if has_stray else 0.0
        return order / (1 + order + stray), stray / (1 + order + stray)

    def lone_confidence(self, features: Weights) -> float:
        return (odds := _odds(self.lone, features)) / (1 + odds)


def _odds(weights: Weights, features: Weights) -> float:
    return math.exp(min(math.fsum(weights.get(name, 0.0) * value for name, value in features.items()), 30.0))


CALIBRATION = Calibration(**json.loads(CALIBRATION_FILE.read_text(encoding="utf-8")))
