"""The constants that turn a review's evidence into a confidence. `tools/presets/score_review.py` fits them."""

import json
import math
from pathlib import Path
from typing import Any, NamedTuple

from tgcm_tf.jobs.review.evidence import Evidence, Features

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")


class Regression(NamedTuple):
    """A multinomial logistic regression: each feature's weight in the log-odds of a fault, against there being none."""

    order: Features
    stray: Features

    def chances(self, evidence: Evidence) -> tuple[float, dict[int, float]]:
        """That the order is wrong, and that each sentence is a stray."""
        order = _odds(self.order, evidence.order)
        strays = {index: _odds(self.stray, features) for index, features in evidence.strays.items()}
        total = 1 + order + sum(strays.values())
        return order / total, {index: odds / total for index, odds in strays.items()}

    def fault(self, evidence: Evidence) -> float:
        """The chance of any fault."""
        order, strays = self.chances(evidence)
        return order + sum(strays.values())


class Calibration(NamedTuple):
    """All the fitted constants.

    Attributes:
        prior: The share of paragraphs that is taken to have a fault. The weights include it.
        suspect: The least chance of a fault at which the screen passes a paragraph to the judge.
        threshold: The default for the least confidence to report.
        screen, judge: The weights for each one's evidence.
        lone: The weights for a paragraph of one sentence.
    """

    prior: float
    suspect: float
    threshold: float
    screen: Regression
    judge: Regression
    lone: Features

    def lone_chance(self, features: Features) -> float:
        return (odds := _odds(self.lone, features)) / (1 + odds)

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"screen": self.screen._asdict(), "judge": self.judge._asdict()}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Calibration":
        return cls(**fields)._replace(screen=Regression(**fields["screen"]), judge=Regression(**fields["judge"]))


def _odds(weights: Features, features: Features) -> float:
    return math.exp(min(math.fsum(weights.get(name, 0.0) * value for name, value in features.items()), 30.0))


CALIBRATION = Calibration.from_dict(json.loads(CALIBRATION_FILE.read_text(encoding="utf-8")))
