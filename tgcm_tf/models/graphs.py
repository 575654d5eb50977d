"""From strings to answers, as graph code that Python and the export share.

Each function takes `string[batch]`, a paragraph a string. Sentences are numbered as the caller gave them.
"""

from typing import TYPE_CHECKING

import tensorflow as tf

from tgcm_tf.decoding import Pins, follow, follow_each, search
from tgcm_tf.text.sentences import FINE, screen, sort_by_fingerprint
from tgcm_tf.training.loss import order_log_prob

if TYPE_CHECKING:
    from tgcm_tf.models.orderer import Orderer

TEXT = tf.TensorSpec([None], tf.string, name="text")

Outputs = dict[str, tf.Tensor]


class _Encoded:
    """The fine rows of a batch, sorted by fingerprint and encoded, with the ways to and from the caller's view."""

    def __init__(self, model: "Orderer", text: tf.Tensor) -> None:
        sentences, status = screen(text)
        self._batch, self._rows = tf.shape(text, tf.int64), tf.where(status == FINE)
        # Networks need not cope with empty rows or an empty batch: they get the fine rows, or else one stand-in.
        stand_in = tf.ragged.constant([["."]])[: tf.cast(tf.size(self._rows) == 0, tf.int32)]
        kept, self._source = sort_by_fingerprint(tf.concat([tf.gather(sentences, self._rows[:, 0]), stand_in], axis=0))
        features = model.preprocessor.features(kept)
        self.memory = model.encode(features)
        self.outputs = {
            "num_sentences": tf.cast(sentences.row_lengths(), tf.int32),
            "status": status,
            "shortened": self.spread(tf.cast(features["shortened"], tf.int32)) > 0,
        }

    def spread(self, values: tf.Tensor) -> tf.Tensor:
        """Puts the fine rows' values back among all the rows. Bad rows get zeros."""
        shape = tf.concat([self._batch, tf.shape(values, tf.int64)[1:]], axis=0)
        spread = tf.scatter_nd(self._rows, values[: tf.shape(self._rows)[0]], shape)
        return tf.ensure_shape(spread, [None] * values.shape.rank)

    def outward(self, indices: tf.Tensor) -> tf.Tensor:
        """The network's sentence numbers as the caller's, with -1 for padding and bad rows."""
        return self.spread(_renumber(indices, self._source) + 1) - 1

    def inward(self, indices: tf.Tensor) -> tf.Tensor:
        """The reverse, for a batch with no bad rows."""
        return _renumber(indices, tf.argsort(self._source))


def _renumber(indices: tf.Tensor, numbers: tf.Tensor) -> tf.Tensor:
    return tf.where(indices >= 0, tf.gather(numbers, tf.maximum(indices, 0), batch_dims=1), -1)


def _search(model: "Orderer", encoded: _Encoded, beam: int | tf.Tensor, pins: Pins | None = None) -> Outputs:
    orders, log_probs = search(model, encoded.memory, beam, pins)
    return {**encoded.outputs, "orders": encoded.outward(orders), "log_probs": encoded.spread(log_probs)}


def order_text(model: "Orderer", text: tf.Tensor, beam: int | tf.Tensor, pins: tf.Tensor | None = None) -> Outputs:
    """The `orders` and `log_probs` of `search`. A bad row gets a `status` and empty orders.

    `pins`, `int32[batch, 2]`, are for checked paragraphs: the first and the last sentence, or -1 for free.
    """
    encoded = _Encoded(model, text)
    return _search(model, encoded, beam, None if pins is None else Pins(*tf.unstack(encoded.inward(pins), 2, axis=1)))


def judge_text(model: "Orderer", text: tf.Tensor, beam: tf.Tensor, target: tf.Tensor) -> Outputs:
    """Orders checked paragraphs, and from the same encoding gives the uncalibrated `logits` along `target`.

    Their last axis is in the target's order too, so the right pick at step k is candidate k.
    """
    encoded = _Encoded(model, text)
    target = encoded.inward(target)
    logits = tf.gather(follow(model, encoded.memory, target), tf.maximum(target, 0), axis=2, batch_dims=1)
    return {**_search(model, encoded, beam), "logits": logits}


def score_text(model: "Orderer", text: tf.Tensor, orders: tf.Tensor) -> Outputs:
    """`log_steps`: each step's log-probability in `orders`, `int32[batch, hypotheses, n]`, of checked paragraphs."""
    encoded = _Encoded(model, text)
    orders = encoded.inward(orders)
    gains = tf.nn.log_softmax(follow_each(model, encoded.memory, orders) / model.temperature)
    return {**encoded.outputs, "log_steps": tf.reduce_sum(gains * tf.one_hot(orders, tf.shape(orders)[2]), axis=-1)}


def inspect_text(model: "Orderer", text: tf.Tensor, order: tf.Tensor) -> Outputs:
    """What `model.inspect` shows of checked paragraphs along `order`, with their features and probabilities."""
    features = model.preprocessor(text)
    memory = model.encode(features)
    logits = follow(model, memory, order) / model.temperature
    chances = {"probabilities": tf.nn.softmax(logits), "log_prob": order_log_prob(order, logits)}
    return {**features, **chances, **model.inspect(features, memory, order)}
