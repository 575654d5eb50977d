"""The base class of the preprocessors, which turn strings into token ids."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tgcm_tf.core.paragraphs import as_text
from tgcm_tf.core.tokens import PADDING_ID, TokenLimit
from tgcm_tf.text.sentences import split_lines

Features = dict[str, tf.Tensor]


class Preprocessor(keras.layers.Layer):
    """Turns paragraphs into a network's inputs. Subclasses supply `token_ids` and `token_names`.

    Call it on `string[batch]`, a paragraph a string and a sentence a line. It returns `token_ids`,
    `int32[batch, sentences, tokens]` padded with 0, and `shortened`, `bool[batch]`, which marks the
    paragraphs in which a sentence was truncated.

    Args:
        max_tokens: How many tokens of a sentence the model reads; 32 or more.
        paragraph_tokens: If given, a token budget that a paragraph's sentences share equally, with at least 32 each.
        read_ends: Whether a longer sentence keeps its end as well as its start.
    """

    marks = (0, 0)  # how many ids `token_ids` puts before and after a sentence's own

    def __init__(
        self, max_tokens: int = 128, paragraph_tokens: int | None = None, read_ends: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self._limit = TokenLimit(max_tokens, paragraph_tokens, read_ends)
        self.max_tokens, self.paragraph_tokens, self.read_ends = max_tokens, paragraph_tokens, read_ends
        self.built = True

    def token_ids(self, sentences: tf.Tensor) -> tf.RaggedTensor:
        """`string[sentences]` to `int32[sentences, (tokens)]`: at least one id each.

        Only RoBERTa's `<s>` has the id 0. Since 0 is padding here, a call replaces it with 1, RoBERTa's unused `<pad>`.
        """
        raise NotImplementedError

    def token_names(self, ids: Iterable[int]) -> list[str]:
        """The text of each token id, for display."""
        raise NotImplementedError

    def describe_limit(self) -> str:
        """The token limit, as a phrase for messages."""
        return self._limit.describe()

    def count_tokens(self, paragraphs: Sequence[list[str]]) -> tuple[np.ndarray, np.ndarray]:
        """Each sentence's number of tokens, and how many of them the model would read at most."""
        sentences = split_lines(tf.constant(list(map(as_text, paragraphs))))
        return self.token_ids(sentences.values).row_lengths().numpy() - sum(self.marks), self.limits(sentences).numpy()

    def tokenizer_arguments(self) -> dict[str, Any]:
        """The arguments of the matching tokenizer in the ONNX engine. The Keras config holds them too."""
        return asdict(self._limit)

    def resources(self) -> list[Any]:
        """The lookup tables and other resources that a SavedModel must track."""
        return []

    def __call__(self, text: Any, **kwargs: Any) -> Features:
        # Keras converts only numeric lists and arrays to tensors.
        return super().__call__(tf.convert_to_tensor(text, tf.string), **kwargs)

    def call(self, text: tf.Tensor) -> Features:
        return self.features(split_lines(text))

    def features(self, sentences: tf.RaggedTensor) -> Features:
        """Preprocesses paragraphs that are already split into sentences."""
        ids = self.token_ids(sentences.values)
        limits, (opening, closing) = self.limits(sentences), self.marks
        closing += self._limit.at_end(limits)
        # A shortened sentence loses the ids from `start` to `end`, and so keeps its end token.
        start, end = opening + limits - self._limit.at_end(limits), ids.row_lengths() - closing
        row, position = ids.value_rowids(), tf.ragged.range(ids.row_lengths()).values
        kept = (position < tf.gather(start, row)) | (position >= tf.gather(end, row))
        values = tf.maximum(ids.values[kept], 1)
        ids = tf.RaggedTensor.from_row_lengths(values, tf.minimum(start, end) + closing, validate=False)
        return {
            "token_ids": sentences.with_values(ids).to_tensor(PADDING_ID),
            "shortened": tf.reduce_any(sentences.with_values(start < end).to_tensor(False), axis=1),
        }

    def limits(self, sentences: tf.RaggedTensor) -> tf.Tensor:
        """How many tokens to read of each sentence."""
        return self._limit.of(tf.gather(sentences.row_lengths(), sentences.value_rowids()), tf)

    def network_inputs(self, text: Any, order: Any) -> Features:
        """The inputs on which a model gives its logits along `order`, `int32[batch, n]` padded with -1."""
        features = self(text)
        del features["shortened"]
        return {**features, "order": tf.convert_to_tensor(order, tf.int32)}

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), **self.tokenizer_arguments()}
