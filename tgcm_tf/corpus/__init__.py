"""Files to paragraphs: readers, sentence splitting and limits. Needs no TensorFlow."""

from tgcm_tf.corpus.paragraphs import MAX_BYTES, MAX_SENTENCES, Record
from tgcm_tf.corpus.reading import FORMATS, read_paragraphs, read_records, read_running_text
from tgcm_tf.corpus.sentences import split_sentences

__all__ = [
    "FORMATS",
    "MAX_BYTES",
    "MAX_SENTENCES",
    "Record",
    "read_paragraphs",
    "read_records",
    "read_running_text",
    "split_sentences",
]
