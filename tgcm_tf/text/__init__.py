"""Text preprocessing in the TensorFlow graph: tokenizers, word vectors and topics."""

import tgcm_tf.core.needs_tensorflow  # noqa: F401
from tgcm_tf.text.byte_pairs import BytePairPreprocessor
from tgcm_tf.text.sentence_pieces import SentencePiecePreprocessor
from tgcm_tf.text.terms import find_terms
from tgcm_tf.text.topics import TopicModel, fit_lda
from tgcm_tf.text.vectors import read_vectors, train_vectors
from tgcm_tf.text.word_pieces import WordPiecePreprocessor
from tgcm_tf.text.words import WordPreprocessor, tokenize

__all__ = [
    "BytePairPreprocessor",
    "SentencePiecePreprocessor",
    "TopicModel",
    "WordPiecePreprocessor",
    "WordPreprocessor",
    "find_terms",
    "fit_lda",
    "read_vectors",
    "tokenize",
    "train_vectors",
]
