"""From strings to orders: the graph that Python and the export share, and batching for it."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import tensorflow as tf

from tgcm_tf.corpus.paragraphs import as_text
from tgcm_tf.decoding import follow, search
from tgcm_tf.errors import InputError, TgcmWarning
from tgcm_tf.results import Ordering
from tgcm_tf.text.sentences import FINE, screen, sort_by_fingerprint
from tgcm_tf.training.examples import pad_orders
from tgcm_tf.training.loss import order_log_prob

if TYPE_CHECKING:
    from tgcm_tf.models.task import OrderingModel

TEXT = tf.TensorSpec([None], tf.string, name="text")

_WINDOW = 512  # paragraphs read ahead and sorted by length
_BATCH_CHARACTERS = 64_000  # counted as if every row were the batch's longest
_BATCH_HYPOTHESES = 2048


def order_text(
    model: "OrderingModel", text: tf.Tensor, beam: int | tf.Tensor, target: tf.Tensor | None = None
) -> dict[str, tf.Tensor]:
    """Orders `string[batch]`, a paragraph a string. A bad row gets a `status` and an empty order.

    Given a `target` order, it also returns `target_log_prob`, from the same encoding.
    """
    sentences, status = screen(text)
    fine = status == FINE
    rows = tf.where(fine)
    # Networks need not cope with empty rows or an empty batch: they get the fine rows, or else one stand-in.
    stand_in = tf.ragged.constant([["."]])[: tf.cast(tf.size(rows) == 0, tf.int32)]
    kept, source = sort_by_fingerprint(tf.concat([tf.gather(sentences, rows[:, 0]), stand_in], axis=0))
    features = model.preprocessor.features(kept)
    memory = model.encode(features)
    picks, log_prob = search(model, memory, beam)

    def spread(values: tf.Tensor) -> tf.Tensor:
        shape = tf.concat([tf.shape(text, tf.int64), tf.shape(values, tf.int64)[1:]], axis=0)
        return tf.scatter_nd(rows, values[: tf.shape(rows)[0]], shape)

    outputs = {
        "order": tf.ensure_shape(spread(_renumber(picks, source) + 1) - 1, [None, None]),
        "num_sentences": tf.cast(sentences.row_lengths(), tf.int32),
        "log_prob": spread(log_prob),
        "status": status,
        "shortened": spread(tf.cast(features["shortened"], tf.int32)) > 0,
    }
    if target is not None:
        target = _renumber(tf.boolean_mask(target, fine), tf.argsort(source))
        outputs["target_log_prob"] = spread(order_log_prob(target, follow(model, memory, target)))
    return outputs


def inspect_text(model: "OrderingModel", text: tf.Tensor, order: tf.Tensor) -> dict[str, tf.Tensor]:
    """What `model.inspect` shows of checked paragraphs along `order`, with their features and probabilities."""
    features = model.preprocessor(text)
    memory = model.encode(features)
    logits = follow(model, memory, order)
    chances = {"probabilities": tf.nn.softmax(logits), "log_prob": order_log_prob(order, logits)}
    return {**features, **chances, **model.inspect(features, memory, order)}


def _renumber(order: tf.Tensor, numbers: tf.Tensor) -> tf.Tensor:
    return tf.where(order >= 0, tf.gather(numbers, tf.maximum(order, 0), batch_dims=1), -1)


class Inference:
    """Runs a model's traced graph on checked paragraphs, batched by length, with results in the caller's order."""

    def __init__(self, model: "OrderingModel") -> None:
        specs = [TEXT, tf.TensorSpec([], tf.int32), tf.TensorSpec([None, None], tf.int32)]
        self._order = tf.function(lambda text, beam: order_text(model, text, beam), specs[:2], autograph=False)
        self._judge = tf.function(
            lambda text, beam, target: order_text(model, text, beam, target), specs, autograph=False
        )
        self._inspect = tf.function(lambda text, order: inspect_text(model, text, order), specs[::2], autograph=False)
        self._max_tokens = model.preprocessor.max_tokens
        self._warned = False

    def order(self, paragraphs: Iterable[list[str]], beam: int, batch_size: int) -> Iterator[Ordering]:
        """Orders lazily. If the source refuses a paragraph, those before it are still answered."""
        remaining = iter(paragraphs)
        while True:
            window: list[list[str]] = []
            try:
                window.extend(islice(remaining, _WINDOW))
            except InputError:
                yield from self._orderings(window, beam, batch_size)
                raise
            if not window:
                return
            yield from self._orderings(window, beam, batch_size)

    def _orderings(self, window: list[list[str]], beam: int, batch_size: int) -> Iterator[Ordering]:
        for sentences, row in zip(window, self.run(window, beam, batch_size), strict=True):
            order = row["order"][: len(sentences)].tolist()
            yield Ordering(order, [sentences[index] for index in order], float(row["log_prob"]))

    def run(
        self, paragraphs: Sequence[list[str]], beam: int, batch_size: int, targets: Sequence[np.ndarray] | None = None
    ) -> list[dict[str, Any]]:
        """Each paragraph's row of the outputs of `order_text`."""
        texts = [as_text(sentences) for sentences in paragraphs]
        sizes = [(len(sentences), len(sentences) * max(map(len, sentences))) for sentences in paragraphs]
        rows: dict[int, dict[str, Any]] = {}
        for batch in _batches(sizes, min(batch_size, max(1, _BATCH_HYPOTHESES // beam))):
            inputs = tf.constant([texts[index] for index in batch]), tf.constant(beam, tf.int32)
            if targets is None:
                outputs = self._order(*inputs)
            else:
                outputs = self._judge(*inputs, pad_orders([targets[index] for index in batch]))
            arrays = {name: tensor.numpy() for name, tensor in outputs.items()}
            if arrays["shortened"].any():
                self._warn_of_shortening()
            rows.update({index: {name: array[i] for name, array in arrays.items()} for i, index in enumerate(batch)})
        return [rows[index] for index in range(len(texts))]

    def inspect(self, sentences: list[str], order: list[int]) -> dict[str, Any]:
        """One paragraph's row of the outputs of `inspect_text`."""
        outputs = self._inspect(tf.constant([as_text(sentences)]), pad_orders([order]))
        if outputs["shortened"][0]:
            self._warn_of_shortening()
        return {name: tensor.numpy()[0] for name, tensor in outputs.items()}

    def _warn_of_shortening(self) -> None:
        """Warns, the first time only."""
        if not self._warned:
            self._warned = True
            message = f"The model reads only the first {self._max_tokens} tokens of a sentence. Output keeps it whole."
            warnings.warn(message, TgcmWarning, stacklevel=2)


def _batches(sizes: list[tuple[int, int]], most: int) -> Iterator[list[int]]:
    """Groups indices by `(sentences, padded characters)`, in batches that shrink as paragraphs grow."""
    batch: list[int] = []
    widest = 0
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        widest = max(widest, sizes[index][1])
        if batch and (len(batch) == most or (len(batch) + 1) * widest > _BATCH_CHARACTERS):
            yield batch
            batch, widest = [], sizes[index][1]
        batch.append(index)
    if batch:
        yield batch
