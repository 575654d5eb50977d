"""Files to paragraphs: readers and sentence splitting. Needs no TensorFlow."""

from tgcm_tf.corpus.benchmarks.folders import SPLITS
from tgcm_tf.corpus.formats import FORMATS, read_running_text
from tgcm_tf.corpus.reading import read_paragraphs, read_records
from tgcm_tf.corpus.records import Record
from tgcm_tf.corpus.text.sentences import split_sentences

__all__ = ["FORMATS", "SPLITS", "Record", "read_paragraphs", "read_records", "read_running_text", "split_sentences"]
