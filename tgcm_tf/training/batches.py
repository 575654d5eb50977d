"""Paragraphs to training batches. The seed and the epoch fix every batch, so a run can resume anywhere."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tgcm_tf.corpus.paragraphs import as_text, check_paragraphs
from tgcm_tf.errors import InputError, check_number
from tgcm_tf.text.preprocessor import Preprocessor

# Paragraphs are sorted by length within pools of this many batches: little padding, yet new company each epoch.
_POOL = 16


def iterate_paragraphs(data: Any) -> Iterator[list[str]]:
    """Checks and yields the paragraphs of an iterable or of a `tf.data.Dataset`."""
    return check_paragraphs(_from_dataset(data) if isinstance(data, tf.data.Dataset) else data)


def _from_dataset(dataset: tf.data.Dataset) -> Iterator[list[str]]:
    spec = dataset.element_spec
    if getattr(spec, "dtype", None) != tf.string:
        raise InputError(f"Expected a dataset of paragraphs, each a vector of strings, got {spec}.")
    for element in dataset:
        for row in element if element.shape.rank == 2 else [element]:
            lines = row.numpy().split(b"\n") if row.shape.rank == 0 else row.numpy()
            # An empty string is a batch's padding. Bad bytes become surrogates, which the check refuses.
            yield [line.decode(errors="surrogateescape") for line in lines if line]


def read_examples(data: Any, what: str) -> list[list[str]]:
    """The paragraphs that have an order to learn or to score: those with two sentences or more."""
    examples = [sentences for sentences in iterate_paragraphs(data) if len(sentences) > 1]
    if not examples:
        raise InputError(f"The {what} has no paragraph of two sentences or more.")
    return examples


def split_examples(train: Any, valid: Any, share: float) -> tuple[list[list[str]], list[list[str]]]:
    """Reads `fit`'s data. As in Keras, a `share` held out for validation is the last part."""
    examples = read_examples(train, "training data")
    if valid is not None:
        return examples, read_examples(valid, "validation data")
    check_number("validation_split", share, below=1)
    kept = int(len(examples) * (1 - share))
    if not kept:
        raise InputError(f"Too few paragraphs ({len(examples)}) to hold some out for validation.")
    return examples[:kept], examples[kept:]


def shuffle(sentences: Sequence[str], random: np.random.Generator) -> tuple[list[str], np.ndarray]:
    """Returns the sentences shuffled, and the order that restores them."""
    source = random.permutation(len(sentences))
    return [sentences[index] for index in source], np.argsort(source)


def pad_orders(orders: Sequence[Any]) -> np.ndarray:
    """Orders of any lengths as `int32[batch, n]`, padded with -1."""
    if not len(orders):
        return np.zeros((0, 0), np.int32)
    return keras.utils.pad_sequences(orders, padding="post", value=-1)


def _epoch(
    paragraphs: Sequence[list[str]], batch_size: int, random: np.random.Generator
) -> Iterator[tuple[list[str], np.ndarray]]:
    drawn = random.permutation(len(paragraphs))
    batches = []
    for start in range(0, len(drawn), _POOL * batch_size):
        pool = sorted(drawn[start : start + _POOL * batch_size], key=lambda index: len(paragraphs[index]))
        batches += [pool[i : i + batch_size] for i in range(0, len(pool), batch_size)]
    for batch in random.permutation(len(batches)):
        shuffled, orders = zip(*(shuffle(paragraphs[index], random) for index in batches[batch]), strict=True)
        yield [as_text(sentences) for sentences in shuffled], pad_orders(orders)


def training_batches(
    paragraphs: Sequence[list[str]],
    preprocessor: Preprocessor,
    batch_size: int,
    seed: int,
    epoch: int = 0,
    step: int = 0,
) -> tf.data.Dataset:
    """An endless dataset of `(network inputs, true order)`, from the given step of the given epoch on.

    Each epoch has every paragraph once, with its sentences shuffled afresh.
    """

    def generate() -> Iterator[tuple[list[str], np.ndarray]]:
        epochs = (_epoch(paragraphs, batch_size, np.random.default_rng([seed, number])) for number in count(epoch))
        return islice((batch for batches in epochs for batch in batches), step, None)

    def prepare(text: tf.Tensor, order: tf.Tensor) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
        return preprocessor.network_inputs(text, order), order

    signature = tf.TensorSpec([None], tf.string), tf.TensorSpec([None, None], tf.int32)
    return tf.data.Dataset.from_generator(generate, output_signature=signature).map(prepare).prefetch(2)
