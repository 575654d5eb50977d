"""Paragraph strings to sentences, in the graph. Every preprocessor starts here."""

import tensorflow as tf

from tgcm_tf.corpus.paragraphs import MAX_BYTES, MAX_SENTENCES

FINE, EMPTY, PAST_LIMIT, INVALID = range(4)

# What Python's str.split() takes for white space, less the line feed.
_SPACES = r"[\t\x0b\x0c\r\x1c-\x1f\x{85}\p{Z}]+"


def split_lines(text: tf.Tensor) -> tf.RaggedTensor:
    """`string[batch]` to `string[batch, (sentences)]`, with spaces tidied and blank lines skipped."""
    lines = tf.strings.strip(tf.strings.split(tf.strings.regex_replace(text, _SPACES, " "), "\n"))
    return tf.ragged.boolean_mask(lines, tf.strings.length(lines) > 0)


def screen(text: tf.Tensor) -> tuple[tf.RaggedTensor, tf.Tensor]:
    """Returns each row's sentences and its status. A row that is not `FINE` has no sentences."""
    too_large = tf.strings.length(text) > MAX_BYTES
    text = tf.where(too_large, "", text)
    invalid = tf.not_equal(tf.strings.unicode_transcode(text, "UTF-8", "UTF-8", errors="replace"), text)
    sentences = split_lines(tf.where(invalid, "", text))
    count = sentences.row_lengths()
    status = tf.where(count == 0, EMPTY, FINE)
    status = tf.where(too_large | (count > MAX_SENTENCES), PAST_LIMIT, status)
    status = tf.where(invalid, INVALID, status)
    fine = tf.gather(status == FINE, sentences.value_rowids())
    return tf.ragged.boolean_mask(sentences, sentences.with_values(fine)), status


def sort_by_fingerprint(sentences: tf.RaggedTensor) -> tuple[tf.RaggedTensor, tf.Tensor]:
    """Sorts each row into an order that depends on its text alone.

    Networks ignore input order up to rounding and ties. After this sort those cannot show it either.

    Returns:
        The sorted sentences, and `int32[batch, n]` with the input index of each; padding stays last.
    """
    buckets = 2**62
    keys = sentences.with_values(tf.strings.to_hash_bucket_fast(sentences.values, buckets))
    source = tf.argsort(keys.to_tensor(buckets), stable=True)
    ragged = tf.RaggedTensor.from_tensor(source, lengths=sentences.row_lengths())
    start = tf.gather(sentences.row_starts(), sentences.value_rowids())
    return sentences.with_values(tf.gather(sentences.values, start + tf.cast(ragged.values, tf.int64))), source
