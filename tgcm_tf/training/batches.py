"""Paragraphs to training batches. The seed and the step fix every batch, so a run can resume anywhere."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from tgcm_tf.core.paragraphs import MAX_SENTENCES, as_text
from tgcm_tf.corpus.strays import plant_fault
from tgcm_tf.text.preprocessor import Preprocessor
from tgcm_tf.training.spool import Spool

# Paragraphs are sorted by length within pools of this many batches: little padding, yet new batches each epoch.
_POOL = 16
# For a replica whose share of a short batch is empty. One sentence has only one order, so its loss is 0.
_DUMMY = b"."


def training_batches(
    paragraphs: Sequence[list[str]],
    preprocessor: Preprocessor,
    batch_size: int,
    seed: int,
    skip: int = 0,
    strays: float = 0.0,
    shuffle: bool = True,
) -> Any:
    """An endless dataset of `(network inputs, true order)`, without its first `skip` batches.

    If the paragraphs are a `Spool` with `weights`, those are a third element.

    Each pass has every paragraph once, with its sentences shuffled afresh. In a strategy's scope the dataset is
    distributed: each batch is divided among the replicas, and a worker reads only its own replicas' paragraphs.

    Args:
        strays: The share of paragraphs that get a stray or a repeated sentence. The order leaves those out.
        shuffle: Whether each pass draws new batches. If not, the paragraphs come as they are given.
    """
    spool = paragraphs if isinstance(paragraphs, Spool) else Spool(paragraphs)

    def example(step: int, index: int) -> tuple[bytes, int]:
        """A paragraph with any strays last, and how many of its sentences are its own."""
        if strays and (rng := np.random.default_rng([seed, step, index])).random() < strays:
            own, planted = plant_fault(spool, index, rng)
            return as_text(own + planted).encode(), len(own)
        return spool.text(index), int(spool.lengths[index])

    def fetch(step: int, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        texts, own = zip(*[example(step, index) for index in indices] or [(_DUMMY, 1)], strict=True)
        return np.array(texts, object), np.array(own, np.int32)

    def prepare(step: tf.Tensor, indices: tf.Tensor) -> tuple[Any, ...]:
        fetched = tf.numpy_function(fetch, [step, indices], [tf.string, tf.int32], stateful=False)
        texts, own = (tf.ensure_shape(each, [None]) for each in fetched)
        sentences = tf.strings.split(texts, "\n").to_tensor("")
        real = tf.not_equal(sentences, "")
        source = tf.argsort(tf.where(real, _noise(tf.shape(real), seed, 2, step), 1.0))  # padding stays last
        text = tf.strings.reduce_join(tf.gather(sentences, source, batch_dims=1), axis=1, separator="\n")
        order = tf.where(tf.sequence_mask(own, tf.shape(real)[1]), tf.argsort(source), -1)
        batch = preprocessor.network_inputs(text, order), order
        if spool.weights is None:
            return batch
        weights = tf.gather(spool.weights, indices)
        return *batch, tf.pad(weights, [[0, tf.size(own) - tf.size(weights)]])  # 0 for a dummy

    def of_worker(context: tf.distribute.InputContext) -> tf.data.Dataset:
        replicas = context.num_replicas_in_sync
        own = replicas // context.num_input_pipelines

        def deal(step: tf.Tensor, batch: tf.Tensor) -> tf.data.Dataset:
            numbers = tf.data.Dataset.range(own * context.input_pipeline_id, own * (context.input_pipeline_id + 1))
            return numbers.map(lambda replica: (step, batch[tf.cast(replica, tf.int32) :: replicas]))

        shares = _indices(spool.lengths, batch_size, seed, skip, shuffle).flat_map(deal).map(prepare)
        return shares.apply(tf.data.experimental.assert_cardinality(tf.data.INFINITE_CARDINALITY)).prefetch(2 * own)

    if tf.distribute.has_strategy():
        return tf.distribute.get_strategy().distribute_datasets_from_function(of_worker)
    return of_worker(tf.distribute.InputContext())


def _indices(sentence_counts: np.ndarray, batch_size: int, seed: int, skip: int, shuffle: bool) -> tf.data.Dataset:
    """Each step's number and its paragraphs' indices."""
    lengths = tf.constant(sentence_counts, tf.int64)
    in_pass = math.ceil(len(sentence_counts) / batch_size)

    def plan(number: tf.Tensor) -> tf.data.Dataset:
        if not shuffle:
            return tf.data.Dataset.range(len(sentence_counts), output_type=tf.int32).batch(batch_size)
        place = tf.range(tf.size(lengths, tf.int64))
        drawn = tf.argsort(_noise(tf.shape(place), seed, 0, number))
        pool_then_length = place // (_POOL * batch_size) * (MAX_SENTENCES + 1) + tf.gather(lengths, drawn)
        drawn = tf.gather(drawn, tf.argsort(pool_then_length, stable=True))
        batches = tf.RaggedTensor.from_value_rowids(drawn, place // batch_size)
        turns = tf.data.Dataset.from_tensor_slices(tf.argsort(_noise([in_pass], seed, 1, number)))
        return turns.map(lambda turn: tf.gather(batches, turn))

    return tf.data.Dataset.counter(skip // in_pass).flat_map(plan).skip(skip % in_pass).enumerate(skip)


def _noise(shape: Any, seed: int, stream: int, number: tf.Tensor) -> tf.Tensor:
    return tf.random.stateless_uniform(shape, tf.stack([tf.constant(seed, tf.int64), 3 * number + stream]))
