"""Search over orders, written once against the interface that every network offers."""

from tgcm_tf.decoding.expected_tau import rank_by_expected_tau
from tgcm_tf.decoding.interface import Decoder, Memory, State
from tgcm_tf.decoding.search import Pins, follow, follow_each, search

__all__ = ["Decoder", "Memory", "Pins", "State", "follow", "follow_each", "rank_by_expected_tau", "search"]
