"""Layers as small NumPy calculations, to check the real ones against."""

import keras
import numpy as np
from scipy.special import expit, ndtr, softmax

RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.normal(size=shape).astype("float32")


def with_random_weights(layer, *inputs):
    """Calls the layer with no weight left at 0 or 1, where a wrong formula could hide."""
    layer(*inputs)
    layer.set_weights([0.5 * normal(*weight.shape) for weight in layer.weights])
    return keras.tree.map_structure(np.asarray, layer(*inputs))


def dense(layer, x):
    return x @ layer.kernel.numpy() + (layer.bias.numpy() if layer.use_bias else 0)


def relu(x):
    return np.maximum(0, x)


def gelu(x):
    return x * ndtr(x)


def feed_forward(layer, x, activation=relu):
    return dense(layer.outer, activation(dense(layer.inner, x)))


def lstm(cell, words, h=None):
    kernel, recurrent, bias = cell.get_weights()
    c = np.zeros(cell.units)
    h = c if h is None else h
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
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(
        x.var(-1, keepdims=True) + 1e-6
    ) * layer.gamma.numpy() + layer.beta.numpy()
