"""TGCM, the topic-guided coherence model of Oh et al."""

from tgcm_tf.models.tgcm.network import TGCM
from tgcm_tf.models.tgcm.settings import TGCMSettings

__all__ = ["TGCM", "TGCMSettings"]
