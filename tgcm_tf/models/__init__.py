"""The shared task and the networks. Importing this lets `keras.saving.load_model` open their files."""

from tgcm_tf.models.conditional import ConditionalPointer
from tgcm_tf.models.conditional_settings import ConditionalSettings
from tgcm_tf.models.joint import JointPointer
from tgcm_tf.models.joint_settings import JointSettings
from tgcm_tf.models.loading import load
from tgcm_tf.models.pretrained import load_backbone
from tgcm_tf.models.task import OrderingModel
from tgcm_tf.models.tgcm import TGCM
from tgcm_tf.models.tgcm_settings import TGCMSettings

__all__ = [
    "TGCM",
    "ConditionalPointer",
    "ConditionalSettings",
    "JointPointer",
    "JointSettings",
    "OrderingModel",
    "TGCMSettings",
    "load",
    "load_backbone",
]
