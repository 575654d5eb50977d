"""The answering methods, written once over an engine. This needs no TensorFlow."""

from tgcm_tf.ordering.engine import Engine, Question, Row
from tgcm_tf.ordering.orderer import Orderer

__all__ = ["Engine", "Orderer", "Question", "Row"]
