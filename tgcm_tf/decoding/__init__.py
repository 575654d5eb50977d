"""Beam search in the TensorFlow graph, over the `Decoder` interface that every network implements."""

import tgcm_tf.core.needs_tensorflow  # noqa: F401
from tgcm_tf.decoding.expected_tau import rank_by_expected_tau
from tgcm_tf.decoding.interface import Decoder, Memory, State
from tgcm_tf.decoding.search import Pins, follow, order_log_prob, search

__all__ = ["Decoder", "Memory", "Pins", "State", "follow", "order_log_prob", "rank_by_expected_tau", "search"]
