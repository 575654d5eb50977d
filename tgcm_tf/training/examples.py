"""What callers pass as data, turned into checked lists of sentences."""

from typing import Any

from tgcm_tf.core.checks import check_number
from tgcm_tf.core.errors import InputError
from tgcm_tf.core.paragraphs import with_an_order
from tgcm_tf.text.datasets import iterate_paragraphs
from tgcm_tf.training.spool import Spool


def read_examples(data: Any, what: str) -> list[list[str]]:
    """The paragraphs that have an order to learn or to score: those with two sentences or more."""
    return list(with_an_order(iterate_paragraphs(data), what))


def spool_examples(data: Any, what: str = "training data") -> Spool:
    """The paragraphs of two sentences or more, read once and not held in memory."""
    return data if isinstance(data, Spool) else Spool(with_an_order(iterate_paragraphs(data), what))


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
