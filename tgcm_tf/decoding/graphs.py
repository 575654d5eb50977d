"""TensorFlow inference functions that order, score and embed text. The Keras engine and the SavedModel share them.

Each function takes `string[batch]`, a checked paragraph a string. Sentences are numbered as the caller gave them.
"""

import keras
import tensorflow as tf

from tgcm_tf.core.flow import flow
from tgcm_tf.decoding.expected_tau import rank_by_expected_tau
from tgcm_tf.decoding.interface import TextDecoder
from tgcm_tf.decoding.search import Pins, follow, follow_each, order_log_prob, search
from tgcm_tf.text.sentences import sort_by_fingerprint, split_lines

TEXT = tf.TensorSpec([None], tf.string, name="text")

Outputs = dict[str, tf.Tensor]


class _Encoded:
    """A batch that is sorted by fingerprint and encoded, with the maps to and from the caller's sentence indices."""

    def __init__(self, model: TextDecoder, text: tf.Tensor, judged: bool = True) -> None:
        sentences, self._source = sort_by_fingerprint(split_lines(text))
        features = model.features(sentences, judged)
        self.memory, self.shortened = model.encode(features), features["shortened"]

    def to_caller(self, indices: tf.Tensor) -> tf.Tensor:
        """The network's sentence numbers as the caller's. Padding stays -1."""
        return _renumber(indices, self._source)

    def to_network(self, indices: tf.Tensor) -> tf.Tensor:
        """The caller's sentence numbers as the network's. Padding stays -1."""
        return _renumber(indices, tf.argsort(self._source))

    def as_given(self) -> tf.Tensor:
        """The caller's order in the network's numbers, `int32[batch, n]`."""
        return tf.where(self.memory["sentence_mask"], tf.argsort(self._source), -1)


def _renumber(indices: tf.Tensor, numbers: tf.Tensor) -> tf.Tensor:
    return tf.where(indices >= 0, tf.gather(numbers, tf.maximum(indices, 0), batch_dims=1), -1)


def _search(
    model: TextDecoder, encoded: _Encoded, beam: int | tf.Tensor, aim: str, pins: Pins | None = None
) -> Outputs:
    orders, log_probs = search(model, encoded.memory, beam, pins)
    if aim == "tau":
        orders, log_probs = rank_by_expected_tau(orders, log_probs)
    return {"orders": encoded.to_caller(orders), "log_probs": log_probs, "shortened": encoded.shortened}


def order_text(model: TextDecoder, text: tf.Tensor, beam: int | tf.Tensor, pins: tf.Tensor, aim: str) -> Outputs:
    """Searches for `orders` and `log_probs`. `pins`, `int32[batch, 2]`, fix the first and last sentence, or are -1."""
    encoded = _Encoded(model, text)
    return _search(model, encoded, beam, aim, Pins(*tf.unstack(encoded.to_network(pins), 2, axis=1)))


def assess_text(model: TextDecoder, text: tf.Tensor, beam: tf.Tensor, target: tf.Tensor, aim: str) -> Outputs:
    """Orders paragraphs, and from the same encoding gives the uncalibrated `logits` along `target`.

    Their last axis is in the target's order too, so the right pick at step k is candidate k.
    """
    encoded = _Encoded(model, text)
    target = encoded.to_network(target)
    logits = tf.gather(follow(model, encoded.memory, target), tf.maximum(target, 0), axis=2, batch_dims=1)
    return {**_search(model, encoded, beam, aim), "logits": logits}


def score_text(model: TextDecoder, text: tf.Tensor, orders: tf.Tensor | None = None) -> Outputs:
    """`log_steps`: each step's log-probability in `orders`, `int32[batch, hypotheses, n]`, or in the order given.

    A network trained with stray sentences adds `belonging`, `float[batch, n]`: the log-odds that each sentence
    belongs, and `flows`, `float[batch, hypotheses]`.
    """
    encoded = _Encoded(model, text)
    orders = encoded.as_given()[:, None] if orders is None else encoded.to_network(orders)
    gains = tf.nn.log_softmax(follow_each(model, encoded.memory, orders) / model.temperature)
    log_steps = tf.reduce_sum(gains * tf.one_hot(orders, tf.shape(orders)[2]), axis=-1)
    outputs = {"log_steps": log_steps, "shortened": encoded.shortened}
    if "belonging" in encoded.memory:
        outputs["belonging"] = tf.gather(encoded.memory["belonging"], tf.maximum(encoded.as_given(), 0), batch_dims=1)
        real = tf.cast(encoded.memory["sentence_mask"], tf.float32)[:, None]
        log_probs = tf.reduce_sum(log_steps, axis=-1)
        outputs["flows"] = flow(log_probs, outputs["belonging"][:, None], real, model.stray_share, keras.ops)
    return outputs


def embed_text(model: TextDecoder, text: tf.Tensor) -> Outputs:
    """The `vectors` of each paragraph, and whether it was `shortened`."""
    encoded = _Encoded(model, text, judged=False)
    sentences = tf.gather(encoded.memory["sentences"], tf.maximum(encoded.as_given(), 0), batch_dims=1)
    found = vectors(sentences, encoded.memory["sentence_mask"], encoded.memory.get("paragraph"))
    return {**found, "shortened": encoded.shortened}


def vectors(sentences: tf.Tensor, sentence_mask: tf.Tensor, paragraph: tf.Tensor | None = None) -> Outputs:
    """`sentence_vectors`, padded with 0, and `paragraph_vector`, which is their mean if the network has no other."""
    real = tf.cast(sentence_mask, tf.float32)[..., None]
    sentences = real * tf.cast(sentences, tf.float32)
    if paragraph is None:
        paragraph = tf.reduce_sum(sentences, axis=1) / tf.reduce_sum(real, axis=1)
    return {"sentence_vectors": sentences, "paragraph_vector": tf.cast(paragraph, tf.float32)}


def inspect_text(model: TextDecoder, text: tf.Tensor, order: tf.Tensor) -> Outputs:
    """The values of `model.inspect` along `order`, with the paragraphs' features and probabilities."""
    features = model.features(split_lines(text))
    memory = model.encode(features)
    logits = follow(model, memory, order) / model.temperature
    probabilities = {"probabilities": tf.nn.softmax(logits), "log_prob": order_log_prob(order, logits)}
    return {**features, **probabilities, **model.inspect(features, memory, order)}
