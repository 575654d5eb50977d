"""Strings to tensors, in the graph: words and topics, and fitting them to a corpus."""

from tgcm_tf.text.topics import TopicModel, fit_lda
from tgcm_tf.text.vectors import read_vectors, train_vectors
from tgcm_tf.text.words import WordPreprocessor, tokenize

__all__ = ["TopicModel", "WordPreprocessor", "fit_lda", "read_vectors", "tokenize", "train_vectors"]
