"""A model that knows the order of numbered sentences, so that a job's tests do not rest on any weights."""

import re

import numpy as np

from tgcm_tf.jobs.review.calibration import Calibration, Regression
from tgcm_tf.ordering import Orderer
from tgcm_tf.ordering.reading import Reading

# Round numbers in place of the fitted ones.
_PLAIN = Regression({"constant": 0.2, "order": 1.0}, {"foreign": 1.0, "unplaced": 1.0, "words near": -30.0})
PLAIN_CALIBRATION = Calibration(0.02, suspect=0.5, threshold=0.7, screen=_PLAIN, judge=_PLAIN, lone={"support": -1.0})


def steps(*numbers):
    """A sentence for each number. A negative one makes a stray."""
    return [f"This is step {n} of the plan." if n >= 0 else f"Copper fell by {-n} points." for n in numbers]


class Numbered(Orderer):
    """It prefers the lowest number left, by `sure` in log-odds for each place. `read` lists what it was given."""

    def __init__(self, sure=6.0):
        self._engine, self.read = _Engine(self, sure), []


class _Engine:
    read_ahead = 8

    def __init__(self, model, sure):
        self.model, self.sure = model, sure

    def reading(self, sentences):
        self.model.read.append(sentences)
        numbers = np.array([float(re.search(r"\d+", f"{each} 0")[0]) for each in sentences])
        strays = np.array(["Copper" in each for each in sentences])
        ranks = np.where(strays, 0.5, np.argsort(np.argsort(np.where(strays, np.inf, numbers), kind="stable")))

        def score(previous, placed):
            lowest = np.where(placed | strays, len(sentences), ranks).min(axis=1, keepdims=True)
            return np.where(strays, 0, -self.sure * (ranks - lowest))

        return Reading(score, 1.0, np.zeros((len(sentences),) * 2), np.where(strays, -6.0, 9.0))

    def search(self, questions, search, batch_size):
        found = (self.reading(each).search(search.width(len(each)), *pins) for each, *pins in questions)
        return [{"orders": orders, "log_probs": log_probs} for orders, log_probs in found]

    def score(self, paragraphs, batch_size):
        return [self.score_orders(each, [range(len(each))]) for each in paragraphs]

    def score_orders(self, sentences, orders):
        reading = self.reading(sentences)
        return {"log_steps": reading.log_steps(list(map(np.array, orders))), "belonging": reading.belonging}
