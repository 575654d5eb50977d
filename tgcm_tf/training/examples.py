"""What callers pass as data, turned into checked lists of sentences."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tgcm_tf.corpus.paragraphs import check_paragraphs
from tgcm_tf.errors import InputError, check_number
from tgcm_tf.training.spool import Spool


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
    return list(_examples(data, what))


def spool_examples(data: Any, what: str = "training data") -> Spool:
    """The same, read once and not held in memory."""
    return data if isinstance(data, Spool) else Spool(_examples(data, what))


def _examples(data: Any, what: str) -> Iterator[list[str]]:
    examples = (sentences for sentences in iterate_paragraphs(data) if len(sentences) > 1)
    first = next(examples, None)
    if first is None:
        raise InputError(f"The {what} has no paragraph of two sentences or more.")
    return chain([first], examples)


def split_examples(train: Any, valid: Any, share: float) -> tuple[Spool, list[list[str]]]:
    """Reads `fit`'s data. As in Keras, a `share` held out for validation is the last part."""
    examples = spool_examples(train)
    if valid is not None:
        return examples, read_examples(valid, "validation data")
    check_number("validation_split", share, below=1)
    kept = int(len(examples) * (1 - share))
    if not kept:
        raise InputError(f"Too few paragraphs ({len(examples)}) to hold some out for validation.")
    return examples[:kept], list(examples[kept:])


def pad_orders(orders: Sequence[Any]) -> np.ndarray:
    """Orders of any lengths as `int32[batch, n]`, padded with -1."""
    if not len(orders):
        return np.zeros((0, 0), np.int32)
    return keras.utils.pad_sequences(orders, padding="post", value=-1)
