"""Each of the conditional pointer's equations against a small NumPy calculation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from by_hand import attention, dense, feed_forward, gelu, layer_norm, lstm, normal, relu, with_random_weights
from tgcm_tf import layers

LENGTHS = np.array([[2, 5, 1], [4, 1, 3]])
MASK = np.arange(5) < LENGTHS[..., None]


def summary(layer, query, items):
    mixed = attention(layer.attention, query, items)
    return layer_norm(layer.norm, mixed + feed_forward(layer.feed_forward, mixed, gelu))


def test_equations_3_and_5_attention_pooling():
    words, layer = normal(2, 3, 5, 6), layers.AttentionPooling(4, heads=2)
    result = with_random_weights(layer, words, MASK)
    for place, length in np.ndenumerate(LENGTHS):
        assert_allclose(result[place], summary(layer, np.ones(4), words[place][:length]), atol=1e-4)
    assert_allclose(layer(words[1], MASK[1]), result[1], atol=1e-5)


def test_equation_4_set_encoder():
    sentences, layer = normal(1, 4, 6), layers.SetEncoder(depth=2, heads=2)
    result = with_random_weights(layer, sentences, np.array([[True, True, True, False]]))
    x = sentences[0, :3]
    for block in layer.blocks:
        x = layer_norm(block.norms[0], x + attention(block.attention, x, x))
        x = layer_norm(block.norms[1], x + feed_forward(block.feed_forward, x, gelu))
    assert_allclose(result[0, :3], x, atol=1e-4)


def test_the_lstm_starts_from_the_paragraph_and_reads_zeros_first():
    paragraph, sentences, layer = normal(1, 5), normal(1, 3, 4), layers.PointerLSTM(6)
    result = with_random_weights(layer, paragraph, sentences, np.array([[-1, 2, 0]]))
    read = [np.zeros(4), sentences[0, 2], sentences[0, 0]]
    assert_allclose(result[0], lstm(layer.rnn.cell, read, h=dense(layer.to_state, paragraph[0])), atol=1e-5)


@pytest.mark.parametrize(("form", "join"), [("additive", np.add), ("printed", np.append)])
def test_equation_6_pointer(form, join):
    queries, candidates, layer = normal(1, 2, 4), normal(1, 2, 3, 6), layers.FeedForwardPointer(5, form)
    result = with_random_weights(layer, queries, candidates)
    q, k = relu(dense(layer.to_query, queries[0])), relu(dense(layer.to_key, candidates[0]))
    expected = [[dense(layer.to_score, np.tanh(join(q[t], k[t, i])))[0] for i in range(3)] for t in range(2)]
    assert_allclose(result[0], expected, atol=1e-5)

    # Given the same candidates, only the additive form answers two queries differently.
    first, second = softmax(layer(queries, candidates[:, 0])[0], axis=-1)
    assert np.allclose(first, second, atol=1e-6) == (form == "printed")


def test_equation_7_conditional_module():
    queries, words, layer = normal(2, 4, 7), normal(2, 3, 5, 6), layers.ConditionalModule(4, heads=2)
    result = with_random_weights(layer, queries, words, MASK)
    for (row, sentence), length in np.ndenumerate(LENGTHS):
        expected = summary(layer, queries[row], words[row, sentence, :length])
        assert_allclose(result[row, :, sentence], expected, atol=1e-4)


def test_equation_9_additive_gate():
    conditional, sentences, layer = normal(1, 2, 3, 4), normal(1, 3, 4), layers.AdditiveGate()
    result = with_random_weights(layer, conditional, sentences)
    for step, c in enumerate(conditional[0]):
        g = expit(dense(layer.to_gate, np.hstack([c, sentences[0]])))
        assert_allclose(layer.gate(conditional, sentences)[0, step], g[:, 0], atol=1e-5)
        assert_allclose(result[0, step], layer_norm(layer.norm, g * c + (1 - g) * sentences[0]), atol=1e-4)


def test_equation_10_concatenation():
    conditional, sentences, layer = normal(1, 2, 3, 4), normal(1, 3, 4), layers.Concatenation()
    result = with_random_weights(layer, conditional, sentences)
    assert_allclose(result[0], [dense(layer.dense, np.hstack([c, sentences[0]])) for c in conditional[0]], atol=1e-5)
