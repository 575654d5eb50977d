"""RoBERTa's byte-level BPE tokenizer, in standard TensorFlow operations."""

from collections.abc import Iterable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from tgcm_tf.onnx_engine.byte_pairs import BYTE_NAMES, LONGEST_WORD, BytePairTokenizer
from tgcm_tf.text.preprocessor import Preprocessor

# GPT-2's pre-tokenizer pattern, for text whose white space is single spaces.
_WORD = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^ \p{L}\p{N}]+| "


@keras.saving.register_keras_serializable("tgcm_tf")
class BytePairPreprocessor(Preprocessor):
    """A `Preprocessor` that gives each sentence as `<s>`, its pieces and `</s>`.

    Args:
        vocabulary: The pieces in the order of their ids, one a line.
        merges: Two pieces a line, with a space between, from the first to merge to the last.
        max_tokens, paragraph_tokens, read_ends: As for `Preprocessor`.

    >>> vocabulary = "\\n".join(["<s>", "<pad>", "</s>", "ab", *BYTE_NAMES])
    >>> preprocessor = BytePairPreprocessor(vocabulary, "a b")
    >>> preprocessor.token_names(preprocessor(["abc"])["token_ids"][0, 0])
    ['<s>', 'ab', 'c', '</s>']
    """

    marks = (1, 1)

    def __init__(self, vocabulary: str, merges: str, max_tokens: int = 128, **kwargs: Any) -> None:
        super().__init__(max_tokens, **kwargs)
        self.vocabulary, self.merges = vocabulary, merges
        self._python_tokenizer = BytePairTokenizer(vocabulary, merges)
        ids = {piece: index for index, piece in enumerate(vocabulary.split("\n"))}
        pairs = [merge.split(" ") for merge in merges.split("\n")]
        self._size, self._bytes = len(ids), np.array([ids[name] for name in BYTE_NAMES], np.int64)
        # A sorted list stands in for a lookup table. Its last key is above every pair's, and merges nothing.
        keys = np.array([*(ids[left] * self._size + ids[right] for left, right in pairs), self._size**2], np.int64)
        self._ranks = np.argsort(keys, kind="stable")
        self._keys, self._merged = keys[self._ranks], np.array([*(ids["".join(pair)] for pair in pairs), 0], np.int64)

    def token_ids(self, sentences: tf.Tensor) -> tf.RaggedTensor:
        words = tf.strings.split(tf.strings.regex_replace(sentences, _WORD, "\\0\n"), "\n")
        characters = tf.strings.bytes_split(words.values)
        codes = tf.io.decode_raw(tf.strings.reduce_join(words.values), tf.uint8)
        opens = tf.ragged.range(characters.row_lengths()).values % LONGEST_WORD == 0
        word, sentence = (
            tf.cumsum(tf.cast(opens, tf.int64)) - 1,
            tf.gather(words.value_rowids(), characters.value_rowids()),
        )
        ids, sentence = self._merge(tf.gather(self._bytes, tf.cast(codes, tf.int32)), word, sentence)
        rows = tf.RaggedTensor.from_value_rowids(tf.cast(ids, tf.int32), sentence, words.nrows(), validate=False)
        start, end = (tf.fill([rows.nrows(), 1], mark) for mark in self._python_tokenizer.marks)
        return tf.concat([start, rows, end], axis=1)

    def _merge(self, ids: tf.Tensor, word: tf.Tensor, sentence: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Applies the BPE merges. In each iteration, every word merges its leftmost pair of the lowest rank."""
        keys, ranks, merged = map(tf.constant, (self._keys, self._ranks, self._merged))
        never = len(self._keys) - 1

        def turn(ids: tf.Tensor, word: tf.Tensor, sentence: tf.Tensor, _: tf.Tensor) -> tuple[tf.Tensor, ...]:
            count, key = tf.size(ids, tf.int64), ids * self._size + tf.concat([ids, [0]], 0)[1:]
            found = tf.searchsorted(keys, key)
            joins = (tf.gather(keys, found) == key) & (word == tf.concat([word, [-1]], 0)[1:])
            rank = tf.where(joins, tf.gather(ranks, found), never)
            turns = rank * count + tf.range(count)
            chosen = joins & (turns == tf.gather(tf.math.segment_min(turns, word), word))
            kept = ~tf.concat([[False], chosen], 0)[:-1]
            ids = tf.where(chosen, tf.gather(merged, rank), ids)
            return ids[kept], word[kept], sentence[kept], tf.reduce_any(chosen)

        shapes = (*[tf.TensorShape([None])] * 3, tf.TensorShape([]))
        ids, _, sentence, _ = tf.while_loop(
            lambda *state: state[-1], turn, (ids, word, sentence, tf.size(ids) > 0), shapes
        )
        return ids, sentence

    def token_names(self, ids: Iterable[int]) -> list[str]:
        return self._python_tokenizer.token_names(ids)

    def tokenizer_arguments(self) -> dict[str, Any]:
        return {**super().tokenizer_arguments(), "vocabulary": self.vocabulary, "merges": self.merges}
