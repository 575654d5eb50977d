"""The settings shared by the networks that have a pretrained backbone."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from tgcm_tf.models.checked_settings import Count, Fraction, NetworkSettings, NonNegative, Size

# Above 0, since the optimizer keeps the backbone's learning rate as a multiple of it.
LearningRate = Annotated[float, Field(gt=0, allow_inf_nan=False)]
PlateauFactor = Annotated[NonNegative, Field(le=1)]


@dataclass(frozen=True)
class BackboneSettings(NetworkSettings):
    """Settings for the layers above a backbone, and for training. The defaults are the conditional pointer paper's.

    Attributes:
        depth: The number of blocks in the set encoder.
        width: The size of vectors above the backbone.
        heads: The number of heads in every attention above the backbone.
        backbone_dropout: The dropout rate inside the backbone.
        max_tokens: How many word pieces of a sentence the model reads.
        learning_rate: AdamW's learning rate above the backbone.
        backbone_rate: Its learning rate in the backbone.
        weight_decay: AdamW's weight decay, which skips biases and normalization layers.
        tune_pieces: Whether the backbone's token embeddings are trained with the rest of it.
        frozen_epochs: For how many epochs the backbone is frozen. None is two epochs, but never the last.
        warmup: The share of the steps over which the learning rates rise.
        decay: Whether they then fall linearly to zero.
        plateau_factor: The factor on the learning rates after an epoch with no better validation tau.

    >>> BackboneSettings(depth=0)
    Traceback (most recent call last):
    tgcm_tf.errors.InputError: depth must be 1 or more, not 0.
    """

    depth: Size = 2
    width: Size = 256
    heads: Size = 4
    backbone_dropout: Fraction = 0.1
    learning_rate: LearningRate = 1e-4
    backbone_rate: NonNegative = 1e-5
    weight_decay: NonNegative = 0.01
    tune_pieces: bool = True
    frozen_epochs: Count | None = None
    warmup: Fraction = 0.0
    decay: bool = False
    plateau_factor: PlateauFactor = 0.5


def without_retired(stored: dict[str, Any]) -> dict[str, Any]:
    """Stored settings without `patience`, which earlier releases kept for a network, and is now only a run's."""
    return {name: value for name, value in stored.items() if name != "patience"}
