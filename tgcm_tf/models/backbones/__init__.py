"""Pretrained encoders, with a converter for each family."""

from tgcm_tf.models.backbones.loading import load_albert, load_backbone

__all__ = ["load_albert", "load_backbone"]
