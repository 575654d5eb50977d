"""The evaluation protocol: shuffle with a seed, decode, score."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from tgcm_tf.errors import check_known, check_whole_number
from tgcm_tf.metrics import OrderMetric, PerfectMatchRatio, Tally, calibration_error, estimate, standard_metrics, tally
from tgcm_tf.metrics.calibration import TrueOrderLoss
from tgcm_tf.models.inference import Inference
from tgcm_tf.results import AIMS


@dataclass(frozen=True)
class Evaluation:
    """A model's answers on paragraphs whose true order is known.

    Attributes:
        paragraphs: Sentences in the author's order.
        orders: For each paragraph, the author's index of the sentence that the model placed at each position.
        probabilities: What the model gave each of those orders.
        logits: For each paragraph, the uncalibrated `float[steps, n]` along the author's order.
    """

    paragraphs: list[list[str]]
    orders: list[list[int]]
    probabilities: list[float]
    logits: list[np.ndarray] = field(repr=False, compare=False)

    @property
    def loss(self) -> float:
        """The mean negative log-probability of the author's order, before calibration and with no further terms."""
        return TrueOrderLoss(self.logits)() / len(self.logits)

    def best_temperature(self) -> float:
        """The temperature that calibrates the model on these paragraphs."""
        return TrueOrderLoss(self.logits).best_temperature()

    def calibration_error(self) -> float:
        """The expected calibration error of `probabilities`, as chances that a whole order is right."""
        (right,) = tally(self.paragraphs, self.orders, [PerfectMatchRatio()]).values()
        return calibration_error(self.probabilities, right.values.tolist())

    def tallies(self, extra: Iterable[OrderMetric] = ()) -> dict[str, Tally]:
        """The standard metrics, and any others, paragraph by paragraph."""
        return tally(self.paragraphs, self.orders, [*standard_metrics(), *extra])

    def scores(self, extra: Iterable[OrderMetric] = ()) -> dict[str, float]:
        """The loss and the metrics over all the paragraphs."""
        return {"loss": self.loss, **{name: estimate(scores) for name, scores in self.tallies(extra).items()}}


def _shuffle(sentences: Sequence[str], random: np.random.Generator) -> tuple[list[str], np.ndarray]:
    """Returns the sentences shuffled, and the order that restores them."""
    source = random.permutation(len(sentences))
    return [sentences[index] for index in source], np.argsort(source)


def run_evaluation(
    inference: Inference, paragraphs: list[list[str]], beam: int, aim: str, batch_size: int, seed: int
) -> Evaluation:
    """Decodes shuffled copies, so that no model can profit from the order in which sentences arrive."""
    check_whole_number("beam", beam)
    check_known("aim", [aim], AIMS)
    check_whole_number("seed", seed, least=0)
    random = np.random.default_rng(seed)
    shuffled, targets = zip(*(_shuffle(sentences, random) for sentences in paragraphs), strict=True)
    orders, probabilities, logits = [], [], []
    for row, target in zip(inference.judge(shuffled, beam, aim, batch_size, targets), targets, strict=True):
        n = len(target)
        orders.append(np.argsort(target)[row["orders"][0, :n]].tolist())
        probabilities.append(float(np.exp(row["log_probs"][0])))
        logits.append(row["logits"][:n, :n])
    return Evaluation(paragraphs, orders, probabilities, logits)
