"""The networks' parts as Keras layers, usable alone. Masks are arguments, and True marks what is real."""

import tgcm_tf.core.needs_tensorflow  # noqa: F401
from tgcm_tf.layers.albert import Albert
from tgcm_tf.layers.attention import Attention
from tgcm_tf.layers.belonging import Belonging
from tgcm_tf.layers.bert import Bert
from tgcm_tf.layers.bilstm import AttentionBiLSTM
from tgcm_tf.layers.embedding import WordEmbedding
from tgcm_tf.layers.feed_forward import FeedForward
from tgcm_tf.layers.fusion import AdditiveGate, Concatenation
from tgcm_tf.layers.joint_encoder import JointEncoder
from tgcm_tf.layers.judge import AlbertJudge
from tgcm_tf.layers.lstm_pointer import FeedForwardPointer, PointerLSTM
from tgcm_tf.layers.overlap import Overlap
from tgcm_tf.layers.pointer import AdditivePointer
from tgcm_tf.layers.pooling import AttentionPooling, ConditionalModule
from tgcm_tf.layers.relations import PairRelations, RelationalPointer
from tgcm_tf.layers.set_encoder import SetEncoder
from tgcm_tf.layers.topic_fusion import TopicFusion
from tgcm_tf.layers.transformer import TransformerDecoder
from tgcm_tf.layers.word_encoder import WordEncoder

__all__ = [
    "AdditiveGate",
    "AdditivePointer",
    "Albert",
    "AlbertJudge",
    "Attention",
    "AttentionBiLSTM",
    "AttentionPooling",
    "Belonging",
    "Bert",
    "Concatenation",
    "ConditionalModule",
    "FeedForward",
    "FeedForwardPointer",
    "JointEncoder",
    "Overlap",
    "PairRelations",
    "PointerLSTM",
    "RelationalPointer",
    "SetEncoder",
    "TopicFusion",
    "TransformerDecoder",
    "WordEmbedding",
    "WordEncoder",
]
