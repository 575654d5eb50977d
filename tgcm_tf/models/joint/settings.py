"""The joint pointer's settings and their defaults."""

from dataclasses import dataclass

from tgcm_tf.core.checks import check_number, check_whole_number
from tgcm_tf.models.backbone_settings import BackboneSettings


@dataclass(frozen=True)
class JointSettings(BackboneSettings):
    """What `JointPointer.from_backbone` and `tgcm train --set` can change. The defaults suit MiniLM.

    Attributes:
        pair_width: The size of the vector of a pair of sentences.
        dropout: The rate on the pooled sentences and on the set encoder's attention.
        pair_loss: The weight of the loss on which of two sentences comes first.
        neighbour_loss: The weight of the loss on picking each sentence's next and previous one.
        paragraph_tokens: The word pieces that a paragraph's sentences share, since attention grows with their square.

    >>> JointSettings(pair_width=64).width
    256
    """

    pair_width: int = 128
    dropout: float = 0.1
    pair_loss: float = 0.5
    neighbour_loss: float = 0.5
    paragraph_tokens: int = 3200

    # A short schedule, in which every block learns from the first step.
    backbone_dropout: float = 0.0
    learning_rate: float = 5e-4
    backbone_rate: float = 1.5e-4
    tune_pieces: bool = False
    frozen_epochs: int | None = 0
    warmup: float = 0.08
    decay: bool = True
    plateau_factor: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole_number("pair_width", self.pair_width)
        check_whole_number("paragraph_tokens", self.paragraph_tokens)
        check_number("dropout", self.dropout, below=1)
        check_number("pair_loss", self.pair_loss)
        check_number("neighbour_loss", self.neighbour_loss)
