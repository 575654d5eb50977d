"""An ensemble of two joint pointers, which the preset `careful` is."""

from tgcm_tf.models.ensemble.network import EnsemblePointer

__all__ = ["EnsemblePointer"]
