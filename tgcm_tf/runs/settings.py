"""Everything that decides a run, resolved from defaults, a recipe and the user's choices."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from tgcm_tf.errors import InputError, check_known, check_number, check_whole_number
from tgcm_tf.files import StrPath
from tgcm_tf.runs.recipes import ARCHITECTURES

_TRAINING = ("epochs", "seed", "batch_size", "patience", "validation_beam", "checkpoint_seconds")


@dataclass(frozen=True)
class RunSettings:
    """A run's inputs and settings. `resolve_settings` makes one.

    Attributes:
        network: Every setting of the network.
        valid: Without it, a tenth of the training paragraphs, at most 1,000, are held out.
        patience: The run stops after this many epochs without a better validation tau.
        checkpoint_seconds: The time between checkpoints inside an epoch.
    """

    architecture: str
    train: list[str]
    network: dict[str, Any]
    valid: str | None = None
    format: str | None = None
    backbone: str | None = None
    vectors: str | None = None
    extra_text: Sequence[str] = ()
    recipe: str | None = None
    epochs: int = 5
    seed: int = 0
    batch_size: int = 16
    patience: int = 3
    validation_beam: int = 1
    checkpoint_seconds: float = 60

    def __post_init__(self) -> None:
        for name in ("epochs", "batch_size", "patience", "validation_beam"):
            check_whole_number(name, getattr(self, name))
        check_whole_number("seed", self.seed, least=0)
        check_number("checkpoint_seconds", self.checkpoint_seconds)

    def flat(self) -> dict[str, Any]:
        """The settings that `--set` takes."""
        return {**{name: getattr(self, name) for name in _TRAINING}, **self.network}


def resolve_settings(
    train: Sequence[StrPath],
    architecture: str = "tgcm",
    *,
    valid: StrPath | None = None,
    format: str | None = None,
    backbone: StrPath | None = None,
    vectors: StrPath | None = None,
    extra_text: Sequence[StrPath] = (),
    recipe: str | None = None,
    changes: dict[str, Any] | None = None,
) -> RunSettings:
    """Lays `changes` over the recipe, and the recipe over the defaults. Bad values are refused here."""
    check_known("architecture", [architecture], ARCHITECTURES)
    chosen, changes = ARCHITECTURES[architecture], changes or {}
    check_known("recipe", [recipe] if recipe else [], chosen.recipes)
    of_network = [setting.name for setting in fields(chosen.settings)]
    check_known("setting", changes, dict.fromkeys([*_TRAINING, *of_network]))
    if "backbone" in chosen.defaults and (vectors or extra_text):
        raise InputError(f"{architecture} reads with a backbone, so it takes no word vectors and no extra text.")
    if "backbone" not in chosen.defaults and backbone:
        raise InputError(f"{architecture} reads word vectors, so it takes no backbone. Name another architecture.")
    for name, value in chosen.fixed.items():
        if changes.get(name, value) != value:
            raise InputError(f"{architecture} always has {name}={value}. Choose another architecture to change it.")
    values = {**chosen.defaults, **chosen.recipes.get(recipe or "", {}), **changes, **chosen.fixed}
    training = {name: values[name] for name in _TRAINING if name in values}
    backbone = absolute(backbone) if backbone and Path(backbone).is_dir() else backbone or values.get("backbone")
    return RunSettings(
        architecture,
        [absolute(path) for path in train],
        asdict(chosen.settings(**{name: values[name] for name in of_network if name in values})),
        valid=absolute(valid) if valid else None,
        format=format,
        backbone=str(backbone) if backbone else None,
        vectors=absolute(vectors) if vectors else None,
        extra_text=[absolute(path) for path in extra_text],
        recipe=recipe,
        **training,
    )


def absolute(path: StrPath) -> str:
    """A path that still holds when the run is resumed from another folder."""
    return "-" if path == "-" else str(Path(path).absolute())
