"""What callers pass as data, turned into checked lists of sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tgcm_tf.corpus.paragraphs import check_paragraphs
from tgcm_tf.errors import InputError, check_number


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


def pad_orders(orders: Sequence[Any]) -> np.ndarray:
    """Orders of any lengths as `int32[batch, n]`, padded with -1."""
    if not len(orders):
        return np.zeros((0, 0), np.int32)
    return keras.utils.pad_sequences(orders, padding="post", value=-1)
