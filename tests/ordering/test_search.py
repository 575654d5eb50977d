"""The search in NumPy finds what the graph's does, on the same scores."""

from types import SimpleNamespace

import numpy as np
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from tgcm_tf import decoding
from tgcm_tf.ordering.search import beam_search, follow, rank_by_expected_tau

TEMPERATURE = 0.7


def tables(n, seed, spread=2.0):
    """A candidate scores by the last pick, in `after`, and by all that is placed, in `beside`."""
    random = np.random.default_rng(seed)
    return [random.normal(0, spread, (rows, n)).astype("float32") for rows in (n + 1, n)]


def in_numpy(after, beside):
    return lambda previous, placed: after[previous + 1] + placed.astype("float32") @ beside


def in_the_graph(after, beside):
    def decode_step(memory, state, previous, placed):
        return tf.gather(after, previous + 1) + tf.cast(placed, tf.float32) @ beside, state

    decoder = SimpleNamespace(temperature=TEMPERATURE, initial_state=lambda _: (), decode_step=decode_step)
    return decoder, {"sentence_mask": tf.ones([1, len(beside)], tf.bool)}


@settings(max_examples=80)
@given(
    st.integers(1, 8), st.integers(0, 10**6), st.sampled_from([1, 2, 8, 200]), st.sampled_from([2.0, 0.0]), st.data()
)
def test_it_finds_the_same_orders_with_the_same_probabilities(n, seed, beam, spread, data):
    ends = data.draw(st.permutations(range(n)))
    first, last = (data.draw(st.sampled_from([-1, ends[place]])) for place in (0, -1))
    scores = tables(n, seed, spread)  # with no spread, every order ties
    ours = beam_search(in_numpy(*scores), n, beam, TEMPERATURE, first, last)
    theirs = decoding.search(*in_the_graph(*scores), beam, decoding.Pins(tf.constant([first]), tf.constant([last])))
    assert_same(ours, theirs)
    if spread:
        assert_same(rank_by_expected_tau(*ours)[:1], decoding.rank_by_expected_tau(*theirs), best_only=True)


def assert_same(ours, theirs, best_only=False):
    orders, log_probs = (each[0].numpy() for each in theirs)
    found = np.isfinite(log_probs)
    if best_only:  # among orders of no probability, expected taus tie to rounding
        assert ours[0][0].tolist() == orders[0].tolist()
    else:
        assert ours[0].tolist() == orders[found].tolist()
        assert_allclose(ours[1], log_probs[found], rtol=1e-5, atol=1e-5)


@given(st.integers(1, 8).flatmap(lambda n: st.permutations(range(n))), st.integers(0, 10**6))
def test_it_follows_an_order_to_the_same_logits(order, seed):
    scores = tables(len(order), seed)
    expected = decoding.follow(*in_the_graph(*scores), tf.constant([order]))[0]
    assert_allclose(follow(in_numpy(*scores), np.array(order)), expected, atol=1e-5)
