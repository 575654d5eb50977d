"""Runs a `tgcm` command with TGCM's topics altered, for the rows of the study `topics` that no setting gives.

An alteration is not stored in the model, so `evaluate` needs the same one as `train` had.
"""

import argparse
import sys
from itertools import chain
from pathlib import Path
from typing import Any
from unittest.mock import patch

import tgcm_tf
from tgcm_tf.cli import main as tgcm
from tgcm_tf.cli.console import import_tensorflow_quietly


def shuffled(data: Path) -> Any:
    """The control: each paragraph gets the topics of the one before it in its batch."""
    import tensorflow as tf

    from tgcm_tf.text import TopicModel

    look_up = TopicModel.look_up
    return patch.object(TopicModel, "look_up", lambda layer, token_ids: look_up(layer, tf.roll(token_ids, 1, axis=0)))


def unnormalized(data: Path) -> Any:
    """Eq. 5 times the number of topics, which keeps the product's length, where TGCM scales it to 1."""
    import tensorflow as tf

    return patch.object(tf.math, "l2_normalize", lambda product, axis: product * product.shape[axis])


def with_arxiv(data: Path) -> Any:
    """The LDA also reads the training split of `arxiv`."""
    from tgcm_tf.models.tgcm import network
    from tgcm_tf.text import find_terms, fit_lda, tokenize

    def fit(documents: list[list[str]], terms: dict[str, str], *settings: Any) -> Any:
        more = list(tokenize(map(" ".join, tgcm_tf.read_paragraphs(data / "arxiv", split="train"))))
        return fit_lda(more + documents, find_terms(chain.from_iterable(more)) | terms, *settings)

    return patch.object(network, "fit_lda", fit)


ALTERATIONS = {each.__name__: each for each in (shuffled, unnormalized, with_arxiv)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("alteration", choices=ALTERATIONS)
    parser.add_argument("data", type=Path, help="holds a folder of splits for each corpus")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the arguments of tgcm")
    args = parser.parse_args()
    import_tensorflow_quietly()
    with ALTERATIONS[args.alteration](args.data):
        return tgcm(args.command)


if __name__ == "__main__":
    sys.exit(main())
