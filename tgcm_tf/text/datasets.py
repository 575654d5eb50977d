"""Reading paragraphs from a `tf.data.Dataset`."""

from collections.abc import Iterator
from typing import Any

import tensorflow as tf

from tgcm_tf.core.errors import InputError
from tgcm_tf.core.paragraphs import check_paragraphs
from tgcm_tf.corpus.reading import as_paragraphs


def iterate_paragraphs(data: Any) -> Iterator[list[str]]:
    """Checks and yields the paragraphs of an iterable, a data frame or a `tf.data.Dataset`."""
    return check_paragraphs(_from_dataset(data) if isinstance(data, tf.data.Dataset) else as_paragraphs(data))


def _from_dataset(dataset: tf.data.Dataset) -> Iterator[list[str]]:
    spec = dataset.element_spec
    if getattr(spec, "dtype", None) != tf.string:
        raise InputError(f"Expected a dataset of paragraphs, each a vector of strings, got {spec}.")
    for element in dataset:
        for row in element if element.shape.rank == 2 else [element]:
            lines = row.numpy().split(b"\n") if row.shape.rank == 0 else row.numpy()
            # An empty string is a batch's padding. Bad bytes become surrogates, which the check refuses.
            yield [line.decode(errors="surrogateescape") for line in lines if line]
