"""The conditional pointer's settings, their defaults and named sets of them."""

from dataclasses import dataclass
from typing import Any

from tgcm_tf.errors import InputError, check_flag, check_known, check_number, check_whole_number
from tgcm_tf.layers.lstm_pointer import POINTER_FORMS

FUSIONS = ("add", "cat", "only", "baseline")


@dataclass(frozen=True)
class ConditionalSettings:
    """What `ConditionalPointer.from_backbone` and `tgcm train --set` can change. The defaults are the paper's.

    Attributes:
        fusion: What the pointer sees: `add` (Eq. 9), `cat` (Eq. 10), `only` (Eq. 8) or `baseline`.
        pointer: The form of Eq. 6, `additive` or `printed`.
        depth: The number of blocks in the set encoder.
        width: The size of word, sentence and paragraph vectors above the backbone.
        lstm_width: The size of the LSTM.
        heads: The number of heads in every attention above the backbone.
        attention_dropout: The rate on the weights of those.
        word_dropout: The rate on the backbone's output.
        pointer_dropout: The rate on the pointer's inputs.
        backbone_dropout: The rate inside the backbone.
        max_tokens: How many word pieces of a sentence the model reads.
        learning_rate: AdamW's rate above the backbone.
        backbone_rate: Its rate in the backbone.
        weight_decay: AdamW's decay.
        tune_pieces: Whether the backbone's table of word pieces is trained with the rest of it.
        frozen_epochs: How long the backbone is held still at first. None is two epochs, but never the last.
        warmup: The share of the steps over which the rates rise.
        decay: Whether they then fall linearly to zero.
        plateau_factor: What multiplies the rates after an epoch with no better validation tau.
        patience: Training stops after this many such epochs in a row.
    """

    fusion: str = "add"
    pointer: str = "additive"
    depth: int = 2
    width: int = 256
    lstm_width: int = 128
    heads: int = 4
    attention_dropout: float = 0.2
    word_dropout: float = 0.5
    pointer_dropout: float = 0.3
    backbone_dropout: float = 0.1
    max_tokens: int = 128
    learning_rate: float = 1e-4
    backbone_rate: float = 1e-5
    weight_decay: float = 0.01
    tune_pieces: bool = True
    frozen_epochs: int | None = None
    warmup: float = 0.0
    decay: bool = False
    plateau_factor: float = 0.5
    patience: int = 3

    def __post_init__(self) -> None:
        check_known("fusion", [self.fusion], FUSIONS)
        check_known("form of the pointer", [self.pointer], POINTER_FORMS)
        for name, least in {
            "depth": 1,
            "width": 1,
            "lstm_width": 1,
            "heads": 1,
            "max_tokens": 32,
            "patience": 1,
        }.items():
            check_whole_number(name, getattr(self, name), least)
        for name in ("attention_dropout", "word_dropout", "pointer_dropout", "backbone_dropout", "warmup"):
            check_number(name, getattr(self, name), below=1)
        for name in ("learning_rate", "backbone_rate", "weight_decay", "plateau_factor"):
            check_number(name, getattr(self, name))
        for name in ("tune_pieces", "decay"):
            check_flag(name, getattr(self, name))
        if self.frozen_epochs is not None:
            check_whole_number("frozen_epochs", self.frozen_epochs, least=0)
        if not self.learning_rate:
            raise InputError("learning_rate must be above 0, since the backbone's rate is kept as a multiple of it.")
        if self.plateau_factor > 1:
            raise InputError(f"plateau_factor must be 1 or less, not {self.plateau_factor!r}.")
        if self.width % self.heads:
            raise InputError(f"heads={self.heads} does not divide width={self.width}. Choose a divisor.")


# For a few epochs: every block learns from the first step, faster, and with less noise.
_SHORT = {
    "attention_dropout": 0.1,
    "word_dropout": 0.1,
    "pointer_dropout": 0.1,
    "backbone_dropout": 0.0,
    "learning_rate": 5e-4,
    "tune_pieces": False,
    "frozen_epochs": 0,
    "warmup": 0.08,
    "decay": True,
    "plateau_factor": 1.0,
}

RECIPES: dict[str, dict[str, Any]] = {
    # Table II.
    "nips": {"depth": 2, "width": 256, "lstm_width": 128},
    "nsf": {"depth": 4, "width": 128, "lstm_width": 256},
    "sind": {"depth": 2, "width": 64, "lstm_width": 128},
    "roc": {"depth": 4, "width": 128, "lstm_width": 512},
    # With rates for MiniLM and for BERT-base.
    "cpu": {**_SHORT, "backbone_rate": 1.2e-4},
    "cpu-bert": {**_SHORT, "backbone_rate": 5e-5},
}
