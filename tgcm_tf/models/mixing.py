"""Fitting the weights that mix a second model's scores into a pointer's. For speed, it runs on the ONNX engine."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from tgcm_tf.core.threads import thread_count
from tgcm_tf.corpus.strays import plant_fault
from tgcm_tf.metrics import Evaluation
from tgcm_tf.metrics.calibration import TrueOrderLoss
from tgcm_tf.models.export.onnx_file import GraphWriter
from tgcm_tf.models.export.weights import stored_weights
from tgcm_tf.onnx_engine.engine import Encoded, OnnxEngine
from tgcm_tf.ordering import Orderer, Row
from tgcm_tf.ordering.reading import Reading

# The spread of a normal prior round each weight's present value, so that a few paragraphs cannot move it far.
# Strays are few among sentences, so the weights of belonging have a wider one.
_ORDER_SPREAD, _BELONGING_SPREAD = 0.3, 1.0


class Opinion(NamedTuple):
    """The functions that `fit_mixing_weights` needs for one kind of second model.

    Attributes:
        write_graph: Writes the graph of a model that has it.
        read: From its judge, a paragraph, the pointer's reading and the true order, the row that the next two take.
        logits: From a row and the order weights, the mixed `float[steps, n]` along the row's `truth`.
        belonging: From a row and the belonging weights, the mixed log-odds, `float[n]`.
    """

    write_graph: GraphWriter
    read: Callable[[Any, list[str], Reading, np.ndarray], Row]
    logits: Callable[[Row, np.ndarray], np.ndarray]
    belonging: Callable[[Row, np.ndarray], np.ndarray]


class _InMemory(Orderer):
    """A Keras model as it would answer once stored, on the ONNX engine."""

    def __init__(self, model: Any, write_graph: GraphWriter) -> None:
        graph = write_graph(model, stored_weights(model), True).SerializeToString()
        self._engine = self.engine = OnnxEngine(graph, {}, thread_count(), model.name)
        self.preprocessor = self.engine.tokenizer


def fit_mixing_weights(
    model: Any, layer: Any, opinion: Opinion, paragraphs: list[list[str]], batch_size: int | None
) -> Evaluation:
    """Sets the model's temperature and the layer's mixing weights, and returns the greedy evaluation that they give."""
    light = _InMemory(model, opinion.write_graph)
    judge: Any = light.engine.judges.pop()

    def read(some: list[list[str]]) -> list[Row]:
        def answer(encoded: Encoded, index: int) -> Row:
            truth, sentences = encoded.inward(range(len(encoded.source))), [some[index][i] for i in encoded.source]
            return {"truth": truth, **opinion.read(judge, sentences, encoded.reading, truth)}

        return light.engine.each(some, answer)

    sound = read(paragraphs)

    def order_loss(values: np.ndarray) -> float:
        return TrueOrderLoss([opinion.logits(row, values[1:])[:, row["truth"]] for row in sound])(np.exp(values[0]))

    start = [np.log(model.temperature.numpy()), *layer.order_weights.numpy()]
    log_temperature, *weights = _fit(order_loss, start, _ORDER_SPREAD)
    model.temperature.assign(np.exp(log_temperature))
    layer.order_weights.assign(weights)
    if model.stray_share:
        rng = np.random.default_rng(0)
        chosen = rng.random(len(paragraphs)) < model.stray_share
        planted = [plant_fault(paragraphs, index, rng) for index in np.flatnonzero(chosen).tolist()]
        faulty = read([own + strays for own, strays in planted])
        cases = [(row, len(own)) for row, (own, _) in zip(faulty, planted, strict=True)]
        cases += [(row, len(row["truth"])) for row, taken in zip(sound, chosen, strict=True) if not taken]
        loss = _belonging_loss(cases, opinion)
        layer.belonging_weights.assign(_fit(loss, layer.belonging_weights.numpy(), _BELONGING_SPREAD))
    judge.weights = judge.weights._replace(order=weights)
    light.engine.judges.append(judge)
    return light.assess(paragraphs, beam=1, batch_size=batch_size)


def _belonging_loss(cases: list[tuple[Row, int]], opinion: Opinion) -> Callable[[np.ndarray], float]:
    """Each case is a row, and how many of the sentences that it was given first are its own."""

    def loss(row: Row, own: int, weights: np.ndarray) -> float:
        odds = opinion.belonging(row, weights)[row["truth"]]
        return float(np.logaddexp(0, np.where(np.arange(len(odds)) < own, -odds, odds)).sum())

    return lambda weights: sum(loss(row, own, weights) for row, own in cases if len(row["truth"]) > 1)


def _fit(loss: Callable[[np.ndarray], float], present: Any, spread: float) -> np.ndarray:
    start = np.array(present, float)
    found = minimize(lambda x: loss(x) + np.sum(((x - start) / spread) ** 2) / 2, start, tol=1e-6, method="L-BFGS-B")
    return found.x
