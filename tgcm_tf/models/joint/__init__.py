"""The joint pointer, which the bundled model is."""

from tgcm_tf.models.joint.network import JointPointer
from tgcm_tf.models.joint.settings import JointSettings

__all__ = ["JointPointer", "JointSettings"]
