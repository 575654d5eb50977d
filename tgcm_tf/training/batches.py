"""Paragraphs to training batches. The seed and the step fix every batch, so a run can resume anywhere."""

import math
from collections.abc import Sequence

import tensorflow as tf

from tgcm_tf.corpus.paragraphs import MAX_SENTENCES, as_line
from tgcm_tf.text.preprocessor import Features, Preprocessor

# Paragraphs are sorted by length within pools of this many batches: little padding, yet new company each epoch.
_POOL = 16


def training_batches(
    paragraphs: Sequence[list[str]], preprocessor: Preprocessor, batch_size: int, seed: int, skip: int = 0
) -> tf.data.Dataset:
    """An endless dataset of `(network inputs, true order)`, less its first `skip` batches.

    Each pass has every paragraph once, with its sentences shuffled afresh.
    """
    lengths = tf.constant([len(sentences) for sentences in paragraphs], tf.int64)
    lines = tf.constant([as_line(sentence) for sentences in paragraphs for sentence in sentences])
    corpus = tf.RaggedTensor.from_row_lengths(lines, lengths)
    in_pass = math.ceil(len(paragraphs) / batch_size)

    def noise(shape: tf.Tensor, stream: int, number: tf.Tensor) -> tf.Tensor:
        return tf.random.stateless_uniform(shape, tf.stack([tf.constant(seed, tf.int64), 3 * number + stream]))

    def plan(number: tf.Tensor) -> tf.data.Dataset:
        place = tf.range(len(paragraphs), dtype=tf.int64)
        drawn = tf.argsort(noise(tf.shape(place), 0, number))
        pool_then_length = place // (_POOL * batch_size) * (MAX_SENTENCES + 1) + tf.gather(lengths, drawn)
        drawn = tf.gather(drawn, tf.argsort(pool_then_length, stable=True))
        batches = tf.RaggedTensor.from_value_rowids(drawn, place // batch_size)
        return tf.data.Dataset.from_tensor_slices(tf.gather(batches, tf.argsort(noise([in_pass], 1, number))))

    def prepare(step: tf.Tensor, batch: tf.Tensor) -> tuple[Features, tf.Tensor]:
        sentences = tf.gather(corpus, batch).to_tensor("")
        real = tf.not_equal(sentences, "")
        source = tf.argsort(tf.where(real, noise(tf.shape(real), 2, step), 1.0))  # padding stays last
        text = tf.strings.reduce_join(tf.gather(sentences, source, batch_dims=1), axis=1, separator="\n")
        order = tf.where(real, tf.argsort(source), -1)
        return preprocessor.network_inputs(text, order), order

    batches = tf.data.Dataset.counter(skip // in_pass).flat_map(plan).skip(skip % in_pass)
    return batches.enumerate(skip).map(prepare).prefetch(2)
