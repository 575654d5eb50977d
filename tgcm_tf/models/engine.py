"""The Keras engine, which runs a model's graphs on batches of paragraphs of similar length."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import tensorflow as tf

from tgcm_tf.core.orders import pad_orders
from tgcm_tf.core.paragraphs import as_text
from tgcm_tf.core.search import DEFAULT_AIM, Search
from tgcm_tf.decoding.graphs import TEXT, Outputs, assess_text, embed_text, inspect_text, order_text, score_text
from tgcm_tf.errors import InputError
from tgcm_tf.models.forks import claim_tensorflow
from tgcm_tf.ordering import Question, Row

Paragraphs = Sequence[list[str]]
Graph = Callable[..., Outputs]

_BATCH_ROWS = 64
_BATCH_CHARACTERS = 64_000  # counted as if every row were the batch's longest
_BATCH_HYPOTHESES = 2048


class KerasEngine:
    """The `Engine` of a Keras model. Each of the functions in `decoding.graphs` is traced once, for every shape."""

    read_ahead = 512

    def __init__(self, model: Any) -> None:
        self._model = model
        self._traces: dict[tuple[Any, ...], Any] = {}
        self._tracing = threading.Lock()

    def search(self, questions: Sequence[Question], search: Search, batch_size: int | None) -> list[Row]:
        pins = [(question.first, question.last) for question in questions]
        return self._search(order_text, [question.sentences for question in questions], pins, search, batch_size)

    def assess(
        self, paragraphs: Paragraphs, targets: Sequence[list[int]], search: Search, batch_size: int | None
    ) -> list[Row]:
        return self._search(assess_text, paragraphs, targets, search, batch_size)

    def score(self, paragraphs: Paragraphs, batch_size: int | None) -> list[Row]:
        return self._run(score_text, paragraphs, batch_size or _BATCH_ROWS, lambda _: ())

    def score_orders(self, sentences: list[str], orders: list[list[int]]) -> Row:
        return self._run(score_text, [sentences], 1, lambda _: ([orders],))[0]

    def embed(self, paragraphs: Paragraphs, batch_size: int | None) -> list[Row]:
        return self._run(embed_text, paragraphs, batch_size or _BATCH_ROWS, lambda _: ())

    def inspect(self, sentences: list[str], order: list[int]) -> Row:
        return self._run(inspect_text, [sentences], 1, lambda _: ([order],))[0]

    def _search(
        self, graph: Graph, paragraphs: Paragraphs, indices: Sequence[Any], search: Search, batch_size: int | None
    ) -> list[Row]:
        """Runs a graph that takes a beam, and then for each paragraph its `indices`: the pins or a target order."""
        width = search.width(max(map(len, paragraphs)))
        rows = min(batch_size or _BATCH_ROWS, max(1, _BATCH_HYPOTHESES // width))

        def inputs(batch: list[int]) -> tuple[Any, ...]:
            return search.width(max(len(paragraphs[i]) for i in batch)), pad_orders([indices[i] for i in batch])

        try:
            return self._run(graph, paragraphs, rows, inputs, search.aim or DEFAULT_AIM)
        except tf.errors.ResourceExhaustedError as error:
            raise InputError(f"Memory ran out in a search of {width:,} orders. Lower beam or batch_size.") from error

    def _run(
        self, graph: Graph, paragraphs: Paragraphs, most_rows: int, inputs: Callable[[list[int]], Any], *fixed: str
    ) -> list[Row]:
        """Runs a graph in batches. `inputs` gives a batch's integer arguments, and `fixed` ones are traced in."""
        claim_tensorflow()
        sizes = [(len(sentences), len(sentences) * max(map(len, sentences))) for sentences in paragraphs]
        rows: dict[int, Row] = {}
        for batch in _batches(sizes, most_rows):
            text = tf.constant([as_text(paragraphs[index]) for index in batch])
            outputs = self._call(graph, [text, *(tf.constant(values, tf.int32) for values in inputs(batch))], fixed)
            arrays = {name: tensor.numpy() for name, tensor in outputs.items()}
            rows.update({index: {name: array[i] for name, array in arrays.items()} for i, index in enumerate(batch)})
        return [rows[index] for index in range(len(paragraphs))]

    def _call(self, graph: Graph, tensors: list[tf.Tensor], fixed: tuple[str, ...]) -> Outputs:
        def run(*tensors: tf.Tensor) -> Outputs:
            return graph(self._model, *tensors, *fixed)

        if self._model.run_eagerly:
            return run(*tensors)
        key = graph, len(tensors), fixed
        with self._tracing:
            if key not in self._traces:
                specs = [TEXT, *(tf.TensorSpec([None] * tensor.shape.rank, tf.int32) for tensor in tensors[1:])]
                function = tf.function(run, specs, autograph=False)
                function.get_concrete_function()
                self._traces[key] = function
        return self._traces[key](*tensors)


def _batches(sizes: list[tuple[int, int]], most_rows: int) -> Iterator[list[int]]:
    """Groups indices by `(sentences, padded characters)`. Batches halve as paragraphs grow, so shapes stay few."""
    waiting = sorted(range(len(sizes)), key=sizes.__getitem__)
    start = 0
    while start < len(waiting):
        rows = most_rows
        while len(batch := waiting[start : start + rows]) > 1:
            if len(batch) * max(sizes[index][1] for index in batch) <= _BATCH_CHARACTERS:
                break
            rows //= 2
        yield batch
        start += len(batch)
