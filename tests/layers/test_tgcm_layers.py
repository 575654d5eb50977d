"""Each of TGCM's equations against a small NumPy calculation."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.special import softmax

from by_hand import attention, feed_forward, layer_norm, lstm, normal, with_random_weights
from tgcm_tf import layers


def test_equations_2_to_4_attention_bilstm():
    lengths = np.array([[2, 5, 0], [1, 5, 3]])
    words, layer = normal(2, 3, 6, 4), layers.AttentionBiLSTM(3)
    result = with_random_weights(layer, words, np.arange(6) < lengths[..., None])
    for place, length in np.ndenumerate(lengths):
        expected = np.zeros(3)
        if length:
            real = words[place][:length]
            h = lstm(layer.forward_cell, real) + lstm(layer.backward_cell, real[::-1])[::-1]
            expected = softmax(np.tanh(h) @ layer.query.numpy()) @ h
        assert_allclose(result[place], expected, atol=1e-5)


def test_equations_5_and_6_topic_fusion():
    vectors, layer = normal(1, 2, 4), layers.TopicFusion()
    topics, paragraph = np.float32([[[0.6, 0.4, 0], [0, 0, 0]]]), np.float32([[[0.25, 0.5, 0.25]]])
    result = with_random_weights(layer, vectors, topics, paragraph)
    shared = np.array([[0.15 / 0.25, 0.2 / 0.25, 0], [0, 0, 0]])  # (.15, .2, 0) has length .25
    assert_allclose(result[0], feed_forward(layer.feed_forward, shared) + vectors[0], atol=1e-5)


def test_equation_7_attention():
    queries, context, layer = normal(1, 2, 5), normal(1, 4, 3), layers.Attention(6, heads=2)
    result = with_random_weights(layer, queries, context, np.array([[[True, True, True, False]]]))
    assert_allclose(result[0], attention(layer, queries[0], context[0, :3]), atol=1e-5)


def test_decoder_is_a_transformer_with_positions_on_its_inputs_only():
    inputs, sentences, layer = normal(1, 3, 4), normal(1, 4, 4), layers.TransformerDecoder(depth=2, heads=2)
    result = with_random_weights(layer, inputs, sentences, np.array([[True, True, True, False]]))
    x = inputs[0] + [[np.sin(t), np.cos(t), np.sin(t / 100), np.cos(t / 100)] for t in range(3)]
    for block in layer.blocks:
        rows = []
        for t in range(3):
            row = layer_norm(block.norms[0], x[t] + attention(block.self_attention, x[t], x[: t + 1]))
            row = layer_norm(block.norms[1], row + attention(block.cross_attention, row, sentences[0, :3]))
            rows.append(layer_norm(block.norms[2], row + feed_forward(block.feed_forward, row)))
        x = np.array(rows)
    assert_allclose(result[0], x, atol=1e-4)


def test_equation_8_pointer():
    queries, candidates, layer = normal(1, 2, 4), normal(1, 3, 4), layers.AdditivePointer(5)
    result = with_random_weights(layer, queries, candidates)
    w, v = np.vstack([layer.to_key.kernel, layer.to_query.kernel]), layer.to_score.kernel.numpy()[:, 0]
    expected = [[np.tanh(np.concatenate([s, c]) @ w) @ v for s in candidates[0]] for c in queries[0]]
    assert_allclose(result[0], expected, atol=1e-5)


def test_embedding_offsets_reach_only_the_tuned_words():
    layer = layers.WordEmbedding(5, 3, tuned=2)
    result = with_random_weights(layer, np.array([[0, 1, 2, 4]]))
    vectors, offsets = layer.vectors.numpy(), layer.offsets.numpy()
    assert_allclose(result[0], [vectors[0] + offsets[0], vectors[1] + offsets[1], vectors[2], vectors[4]], atol=1e-6)
    assert [weight.name for weight in layer.trainable_weights] == ["offsets"]


def test_word_dropout_hides_whole_words():
    kept = layers.WordEmbedding(5, 8, tuned=2, dropout=0.5)(np.ones((4, 50), "int32"), training=True).numpy() != 0
    assert set(kept.sum(axis=-1).flat) == {0, 8}
