"""The shared task and the networks. Importing this lets `keras.saving.load_model` open their files."""

from tgcm_tf.models.loading import load
from tgcm_tf.models.task import OrderingModel
from tgcm_tf.models.tgcm import TGCM
from tgcm_tf.models.tgcm_settings import TGCMSettings

__all__ = ["TGCM", "OrderingModel", "TGCMSettings", "load"]
