"""The Keras models and their base class. Importing this lets `keras.saving.load_model` open their files."""

import tgcm_tf.core.needs_tensorflow  # noqa: F401
from tgcm_tf.models.backbones import load_backbone
from tgcm_tf.models.conditional.network import ConditionalPointer
from tgcm_tf.models.conditional.settings import ConditionalSettings
from tgcm_tf.models.ensemble.network import EnsemblePointer
from tgcm_tf.models.joint.network import JointPointer
from tgcm_tf.models.joint.settings import JointSettings
from tgcm_tf.models.judged.network import JudgedPointer
from tgcm_tf.models.storage.loading import load
from tgcm_tf.models.task import OrderingModel
from tgcm_tf.models.text_encoder import TextEncoder
from tgcm_tf.models.tgcm import TGCM
from tgcm_tf.models.tgcm.settings import TGCMSettings

__all__ = [
    "TGCM",
    "ConditionalPointer",
    "ConditionalSettings",
    "EnsemblePointer",
    "JointPointer",
    "JointSettings",
    "JudgedPointer",
    "OrderingModel",
    "TGCMSettings",
    "TextEncoder",
    "load",
    "load_backbone",
]
