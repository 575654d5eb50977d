"""Running a model's graphs on checked paragraphs: batched by length, with rows in the caller's order."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import tensorflow as tf

from tgcm_tf.corpus.paragraphs import as_text
from tgcm_tf.errors import ModelError, TgcmWarning
from tgcm_tf.models.graphs import TEXT, Outputs, inspect_text, judge_text, order_text, score_text
from tgcm_tf.training.examples import pad_orders

if TYPE_CHECKING:
    from tgcm_tf.models.orderer import Orderer

Paragraphs = Sequence[list[str]]
Row = dict[str, Any]

_BATCH_CHARACTERS = 64_000  # counted as if every row were the batch's longest
_BATCH_HYPOTHESES = 2048


class Inference:
    """Each method gives each paragraph's row of the outputs of its namesake in `graphs`."""

    def __init__(self, model: "Orderer") -> None:
        self._model = model
        self._traced: dict[tuple[Callable[..., Outputs], int], Any] = {}
        self._warned = False

    def order(
        self, paragraphs: Paragraphs, beam: int, aim: str, batch_size: int, pins: Sequence[list[int]]
    ) -> list[Row]:
        graph, most = _aimed(order_text, aim), _most_rows(batch_size, beam)
        return self._run(graph, paragraphs, most, lambda batch: (beam, [pins[index] for index in batch]))

    def judge(
        self, paragraphs: Paragraphs, beam: int, aim: str, batch_size: int, targets: Sequence[np.ndarray]
    ) -> list[Row]:
        graph, most = _aimed(judge_text, aim), _most_rows(batch_size, beam)
        return self._run(graph, paragraphs, most, lambda batch: (beam, pad_orders([targets[i] for i in batch])))

    def score(self, paragraphs: Paragraphs, batch_size: int) -> list[Row]:
        """Along the order given."""
        return self._run(score_text, paragraphs, batch_size, lambda _: ())

    def score_orders(self, sentences: list[str], orders: list[list[int]]) -> Row:
        """Along several orders of one paragraph, which is encoded once."""
        return self._run(score_text, [sentences], 1, lambda _: ([orders],))[0]

    def inspect(self, sentences: list[str], order: list[int]) -> Row:
        return self._run(inspect_text, [sentences], 1, lambda _: ([order],))[0]

    def _run(
        self, graph: Callable[..., Outputs], paragraphs: Paragraphs, most: int, further: Callable[[list[int]], Any]
    ) -> list[Row]:
        """`further` gives the graph's integer inputs for a batch of indices."""
        sizes = [(len(sentences), len(sentences) * max(map(len, sentences))) for sentences in paragraphs]
        rows: dict[int, Row] = {}
        for batch in _batches(sizes, most):
            text = tf.constant([as_text(paragraphs[index]) for index in batch])
            outputs = self._call(graph, text, [tf.constant(values, tf.int32) for values in further(batch)])
            arrays = {name: tensor.numpy() for name, tensor in outputs.items()}
            _check_finite(arrays)
            if arrays["shortened"].any():
                self._warn_of_shortening()
            rows.update({index: {name: array[i] for name, array in arrays.items()} for i, index in enumerate(batch)})
        return [rows[index] for index in range(len(paragraphs))]

    def _call(self, graph: Callable[..., Outputs], text: tf.Tensor, further: list[tf.Tensor]) -> Outputs:
        if self._model.run_eagerly:
            return graph(self._model, text, *further)
        key = graph, len(further)
        if key not in self._traced:  # once, for every shape
            specs = [TEXT, *(tf.TensorSpec([None] * tensor.shape.rank, tf.int32) for tensor in further)]
            self._traced[key] = tf.function(lambda *inputs: graph(self._model, *inputs), specs, autograph=False)
        return self._traced[key](text, *further)

    def _warn_of_shortening(self) -> None:
        """Warns, the first time only."""
        if not self._warned:
            self._warned = True
            message = f"The model reads only {self._model.preprocessor.describe_limit()}. Output keeps it whole."
            warnings.warn(message, TgcmWarning, stacklevel=2)


@cache  # since a trace is found again by its function
def _aimed(graph: Callable[..., Outputs], aim: str) -> Callable[..., Outputs]:
    return partial(graph, aim=aim)


def _check_finite(arrays: Row) -> None:
    """Search goes by comparisons, so on NaN it would give something that is not an order."""
    best = arrays["log_probs"][:, 0] if "log_probs" in arrays else arrays.get("log_steps", arrays.get("log_prob"))
    if not np.isfinite(np.asarray(best)).all():
        raise ModelError("The model's scores are not finite, so its training has diverged. Try a lower learning_rate.")


def _most_rows(batch_size: int, beam: int) -> int:
    return min(batch_size, max(1, _BATCH_HYPOTHESES // beam))


def _batches(sizes: list[tuple[int, int]], most: int) -> Iterator[list[int]]:
    """Groups indices by `(sentences, padded characters)`. Batches halve as paragraphs grow, so shapes stay few."""
    waiting = sorted(range(len(sizes)), key=sizes.__getitem__)
    start = 0
    while start < len(waiting):
        rows = most
        while len(batch := waiting[start : start + rows]) > 1:
            if len(batch) * max(sizes[index][1] for index in batch) <= _BATCH_CHARACTERS:
                break
            rows //= 2
        yield batch
        start += len(batch)
