"""The conditional pointer network of Farahnak and Kosseim."""

from tgcm_tf.models.conditional.network import ConditionalPointer
from tgcm_tf.models.conditional.settings import ConditionalSettings

__all__ = ["ConditionalPointer", "ConditionalSettings"]
