"""Each of TGCM's equations against a small NumPy calculation."""

import keras
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from tgcm_tf import layers

RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.normal(size=shape).astype("float32")


def with_random_weights(layer, *inputs):
    """Calls the layer with no weight left at 0 or 1, where a wrong formula could hide."""
    layer(*inputs)
    layer.set_weights([0.5 * normal(*weight.shape) for weight in layer.weights])
    return layer(*inputs).numpy()


def dense(layer, x):
    return x @ layer.kernel.numpy() + (layer.bias.numpy() if layer.use_bias else 0)


def feed_forward(layer, x):
    return dense(layer.outer, np.maximum(0, dense(layer.inner, x)))


def lstm(cell, words):
    kernel, recurrent, bias = cell.get_weights()
    h = c = np.zeros(cell.units)
    states = []
    for word in words:
        i, f, g, o = np.split(word @ kernel + h @ recurrent + bias, 4)
        c = expit(f) * c + expit(i) * np.tanh(g)
        h = expit(o) * np.tanh(c)
        states.append(h)
    return np.array(states)


def attention(layer, queries, context):
    q = np.split(dense(layer.to_query, queries), layer.heads, axis=-1)
    k, v = (np.split(half, layer.heads, axis=-1) for half in np.split(dense(layer.to_key_value, context), 2, axis=-1))
    heads = [softmax(q[h] @ k[h].T / np.sqrt(q[h].shape[-1]), axis=-1) @ v[h] for h in range(layer.heads)]
    return dense(layer.to_output, np.concatenate(heads, axis=-1))


def layer_norm(layer, x):
    return (x - x.mean()) / np.sqrt(x.var() + 1e-6) * layer.gamma.numpy() + layer.beta.numpy()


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


CASES = [
    (lambda: layers.WordEmbedding(5, 3, 2, 0.1), [np.int32([[0, 4]])]),
    (lambda: layers.AttentionBiLSTM(3, 0.1), [normal(2, 5, 4), np.ones((2, 5), bool)]),
    (lambda: layers.FeedForward(4, 2, "gelu"), [normal(2, 3, 5)]),
    (lambda: layers.TopicFusion(0.1), [normal(2, 3, 4), normal(2, 3, 6), normal(2, 1, 6)]),
    (lambda: layers.Attention(4, 2), [normal(2, 3, 4), normal(2, 5, 6), np.ones((2, 3, 5), bool)]),
    (lambda: layers.TransformerDecoder(1, 2, 0.1), [normal(2, 3, 4), normal(2, 5, 4), np.ones((2, 5), bool)]),
    (lambda: layers.AdditivePointer(3), [normal(2, 3, 4), normal(2, 5, 6)]),
]


@pytest.mark.parametrize(("make", "inputs"), CASES)
def test_a_layer_works_alone_with_dynamic_shapes_and_reloads(make, inputs, tmp_path):
    def symbolic(x):
        width = x.shape[-1] if x.dtype == "float32" else None
        return keras.Input((*[None] * (x.ndim - 2), width), dtype=x.dtype.name)

    symbols = [symbolic(x) for x in inputs]
    model = keras.Model(symbols, make()(*symbols))
    model.save(tmp_path / "layer.keras")
    reloaded = keras.saving.load_model(tmp_path / "layer.keras")
    assert_allclose(reloaded.predict_on_batch(inputs), model(inputs), atol=1e-5)


def test_every_public_layer_has_a_case():
    assert {type(make()).__name__ for make, _ in CASES} == set(layers.__all__)
