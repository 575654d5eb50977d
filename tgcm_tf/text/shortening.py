"""Measuring how much of a corpus a model would not read."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import tensorflow as tf

from tgcm_tf.corpus.paragraphs import as_text
from tgcm_tf.text.preprocessor import Preprocessor
from tgcm_tf.text.sentences import split_lines

_BATCH = 256


class Shortening:
    """Running totals of what a preprocessor cuts."""

    def __init__(self, preprocessor: Preprocessor) -> None:
        self._preprocessor = preprocessor
        self._totals = np.zeros(4, np.int64)

    def count(self, paragraphs: Iterable[list[str]]) -> Iterator[list[str]]:
        """Passes the paragraphs on."""
        remaining = iter(paragraphs)
        while batch := list(islice(remaining, _BATCH)):
            self.add(batch)
            yield from batch

    def add(self, paragraphs: Iterable[list[str]]) -> None:
        """Counts a batch."""
        sentences = split_lines(tf.constant(list(map(as_text, paragraphs))))
        tokens = self._preprocessor.token_ids(sentences.values).row_lengths().numpy() - sum(self._preprocessor.marks)
        unread = np.maximum(tokens - self._preprocessor.limits(sentences).numpy(), 0)
        self._totals += np.array([len(tokens), np.count_nonzero(unread), tokens.sum(), unread.sum()])

    def summary(self) -> dict[str, float]:
        """The share of the sentences that are shortened, and of the tokens that are not read."""
        sentences, shortened, tokens, unread = self._totals.tolist()
        return {"shortened_sentences": shortened / max(sentences, 1), "unread_tokens": unread / max(tokens, 1)}
