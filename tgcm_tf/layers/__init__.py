"""The papers' parts as Keras layers, usable alone. Masks are arguments, and True marks what is real."""

from tgcm_tf.layers.attention import Attention
from tgcm_tf.layers.bilstm import AttentionBiLSTM
from tgcm_tf.layers.embedding import WordEmbedding
from tgcm_tf.layers.feed_forward import FeedForward
from tgcm_tf.layers.pointer import AdditivePointer
from tgcm_tf.layers.topic_fusion import TopicFusion
from tgcm_tf.layers.transformer import TransformerDecoder

__all__ = [
    "AdditivePointer",
    "Attention",
    "AttentionBiLSTM",
    "FeedForward",
    "TopicFusion",
    "TransformerDecoder",
    "WordEmbedding",
]
