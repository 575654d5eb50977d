"""The decoding loops. They are graph code, so they run the same in Python and in an export."""

import math
from typing import Any, NamedTuple

import tensorflow as tf

from tgcm_tf.decoding.interface import Decoder, Memory, State
from tgcm_tf.layers.teacher import mask_placed, placed_before, previous_picks

# The score of a hypothesis that only pads the beam. No real one scores this low.
_DEAD = -1e30


class Pins(NamedTuple):
    """The sentences that must open and close each paragraph: each `int32[batch]`, or -1 for no pin.

    >>> pins = Pins(first=tf.constant([2]), last=tf.constant([-1]))
    >>> pins.allow(step=tf.constant(0), count=tf.constant([3]), n=tf.constant(3)).numpy().tolist()
    [[False, False, True]]
    """

    first: tf.Tensor
    last: tf.Tensor

    def allow(self, step: tf.Tensor, count: tf.Tensor, n: tf.Tensor) -> tf.Tensor:
        """`bool[batch, n]`: which sentences may be placed at this step, in paragraphs of `count` sentences."""
        first, last = self.first[:, None], self.last[:, None]
        opens = (step > 0) | (first < 0) | (tf.range(n) == first)
        return opens & ((step + 1 == count[:, None]) | (tf.range(n) != last))


class _Beam(NamedTuple):
    order: tf.Tensor  # [batch, hypotheses, steps so far + 1], after a leading -1
    log_prob: tf.Tensor  # [batch, hypotheses]
    placed: tf.Tensor  # [batch, hypotheses, n]
    state: State


def search(
    decoder: Decoder, memory: Memory, beam: int | tf.Tensor, pins: Pins | None = None
) -> tuple[tf.Tensor, tf.Tensor]:
    """Beam search, which at a width of 1 is greedy.

    Returns:
        The orders found, best first, `int32[batch, hypotheses, n]` padded with -1, and their log-probabilities,
        `float[batch, hypotheses]`. Where a paragraph has fewer orders than that, the rest have minus infinity.
    """
    mask = memory["sentence_mask"]
    batch, n = tf.shape(mask)[0], tf.shape(mask)[1]
    count = tf.math.count_nonzero(mask, axis=1, dtype=tf.int32)

    def extend(step: tf.Tensor, old: _Beam) -> tuple[tf.Tensor, _Beam]:
        scores, state = decoder.decode_step(memory, old.state, old.order[..., -1], old.placed)
        gains = tf.nn.log_softmax(mask_placed(scores, old.placed, mask) / decoder.temperature)
        free = mask if pins is None else mask & pins.allow(step, count, n)
        # A paragraph that is complete carries each hypothesis on unchanged, through candidate 0.
        done = (step >= count)[:, None]
        allowed = tf.where(done[..., None], tf.range(n) == 0, free[:, None] & ~old.placed)
        totals = tf.where(allowed, old.log_prob[..., None] + tf.where(done[..., None], 0.0, gains), _DEAD)
        choices = tf.shape(totals)[1] * n
        log_prob, best = tf.math.top_k(tf.reshape(totals, [batch, choices]), tf.minimum(beam, choices))
        parent, pick = best // n, tf.where(done, -1, best % n)
        order, placed, state = _of_parents((old.order, old.placed, state), parent)
        order = tf.concat([order, pick[..., None]], axis=2)
        return step + 1, _Beam(order, log_prob, placed | (pick[..., None] == tf.range(n)), state)

    state = decoder.initial_state(memory)
    start = _Beam(tf.fill([batch, 1, 1], -1), tf.zeros([batch, 1]), tf.zeros([batch, 1, n], tf.bool), state)
    shapes = _Beam(_free(3), _free(2), _free(3), _state_shapes(state))
    _, final = tf.while_loop(lambda step, _: step < n - 1, extend, (0, start), shape_invariants=(_free(0), shapes))
    # The last step has one candidate, so the network is not asked.
    left = tf.argmax(tf.cast(mask[:, None] & ~final.placed, tf.int32), axis=-1, output_type=tf.int32)
    orders = tf.concat([final.order[:, :, 1:], tf.where((count == n)[:, None], left, -1)[..., None]], axis=2)
    return orders, tf.where(final.log_prob < _DEAD / 2, -math.inf, final.log_prob)


def follow(decoder: Decoder, memory: Memory, order: tf.Tensor) -> tf.Tensor:
    """The uncalibrated logits, `float[batch, steps, n]`, along a given order, `int32[batch, n]` padded with -1."""
    return follow_each(decoder, memory, order[:, None])[:, 0]


def follow_each(decoder: Decoder, memory: Memory, orders: tf.Tensor) -> tf.Tensor:
    """The uncalibrated logits along several orders of each paragraph, `int32[batch, hypotheses, n]`."""
    previous, placed = previous_picks(orders), placed_before(orders)
    n = tf.shape(orders)[2]

    def advance(step: tf.Tensor, state: State, outputs: tf.TensorArray) -> tuple[Any, ...]:
        scores, state = decoder.decode_step(memory, state, previous[:, :, step], placed[:, :, step])
        return step + 1, state, outputs.write(step, mask_placed(scores, placed[:, :, step], memory["sentence_mask"]))

    state = _of_parents(decoder.initial_state(memory), tf.zeros_like(orders[:, :, 0]))
    *_, outputs = tf.while_loop(
        lambda step, *_: step < n,
        advance,
        (0, state, tf.TensorArray(tf.float32, n, element_shape=_free(3))),
        shape_invariants=(_free(0), _state_shapes(state), tf.TensorShape(None)),
    )
    return tf.transpose(outputs.stack(), [1, 2, 0, 3])


def order_log_prob(order: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    """Each order's log-probability under `float[batch, steps, n]` logits. A label of -1 is an empty slot."""
    picked = tf.one_hot(tf.cast(order, tf.int32), tf.shape(logits)[-1])
    return tf.reduce_sum(picked * tf.nn.log_softmax(logits), axis=[1, 2])


def _of_parents(nest: Any, parent: tf.Tensor) -> Any:
    return tf.nest.map_structure(lambda x: tf.gather(x, parent, batch_dims=1), nest)


def _free(rank: int) -> tf.TensorShape:
    return tf.TensorShape([None] * rank)


def _state_shapes(state: State) -> Any:
    return tf.nest.map_structure(lambda x: _free(x.shape.rank - 1).concatenate(x.shape[-1:]), state)
