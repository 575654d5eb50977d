"""The evaluation protocol: shuffle with a seed, decode, score."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tgcm_tf.errors import check_whole_number
from tgcm_tf.metrics import OrderMetric, Tally, estimate, standard_metrics, tally
from tgcm_tf.models.inference import Inference


@dataclass(frozen=True)
class Evaluation:
    """A model's answers on paragraphs whose true order is known.

    Attributes:
        paragraphs: Sentences in the author's order.
        orders: For each paragraph, the author's index of the sentence that the model placed at each position.
        loss: The mean negative log-probability of the author's order, without any L2 term.
    """

    paragraphs: list[list[str]]
    orders: list[list[int]]
    loss: float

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
    inference: Inference, paragraphs: list[list[str]], beam: int, batch_size: int, seed: int
) -> Evaluation:
    """Decodes shuffled copies, so that no model can profit from the order in which sentences arrive."""
    check_whole_number("seed", seed, least=0)
    random = np.random.default_rng(seed)
    shuffled, targets = zip(*(_shuffle(sentences, random) for sentences in paragraphs), strict=True)
    rows = inference.run(shuffled, beam, batch_size, targets)
    orders = [
        np.argsort(target)[row["order"][: len(target)]].tolist() for row, target in zip(rows, targets, strict=True)
    ]
    return Evaluation(paragraphs, orders, -float(np.mean([row["target_log_prob"] for row in rows])))
