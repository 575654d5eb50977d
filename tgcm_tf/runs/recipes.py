"""The architectures that a run can train, and named sets of settings for them."""

from dataclasses import dataclass, field
from typing import Any

from tgcm_tf.models import TGCMSettings


@dataclass(frozen=True)
class Architecture:
    """What an architecture's name stands for.

    Attributes:
        settings: The dataclass of the network's settings.
        fixed: Settings that the name itself decides. They override a recipe's.
        recipes: Named settings of the run and of the network.
    """

    settings: type
    fixed: dict[str, Any] = field(default_factory=dict)
    recipes: dict[str, dict[str, Any]] = field(default_factory=dict)


_TGCM_RECIPES: dict[str, dict[str, Any]] = {
    # Each corpus has the paper's number of topics (Sec. 4.3).
    "nips": {"topics": 300},
    "aan": {"topics": 300},
    "nsf": {"topics": 300},
    "arxiv": {"topics": 300},
    "sind": {"topics": 200},
    # Sec. 4.3 as printed, with the Transformer's depth, heads and dropout.
    "paper": {
        "topics": 300,
        "lda_alpha": 0.1,
        "lda_beta": None,
        "depth": 6,
        "heads": 8,
        "dropout": 0.1,
        "encoder_dropout": 0.0,
        "word_dropout": 0.0,
        "tuned_words": None,
        "learning_rate": 0.01,
        "warmup": 0.0,
        "decay": False,
    },
}

ARCHITECTURES = {
    "tgcm": Architecture(TGCMSettings, recipes=_TGCM_RECIPES),
    "tgcm-s": Architecture(TGCMSettings, {"topics": 0}, _TGCM_RECIPES),
}
