"""A run's settings, resolved from the defaults, a recipe and the user's changes."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Literal

from tgcm_tf.core.checks import check_known
from tgcm_tf.core.files import StrPath
from tgcm_tf.corpus.choices import Columns
from tgcm_tf.errors import InputError
from tgcm_tf.models.checked_settings import CheckedSettings, Count, NonNegative, Size
from tgcm_tf.models.storage.loading import stored_config
from tgcm_tf.presets import model_file
from tgcm_tf.runs.recipes import ARCHITECTURES, describe_stored

_TRAINING = "epochs seed batch_size patience validation_beam checkpoint_seconds precision deterministic".split()
# The network's settings that can change in a trained model, besides the dropout rates.
_SCHEDULE = "learning_rate backbone_rate weight_decay l2 frozen_epochs warmup decay plateau_factor".split()


@dataclass(frozen=True)
class RunSettings(CheckedSettings):
    """A run's inputs and settings. `resolve_settings` makes one.

    Attributes:
        network: Every setting of the network.
        valid: The validation data. By default, a benchmark's own split, or a tenth of the training paragraphs,
            at most 1,000.
        split: The part to train on of each path in `train`. That of a folder is `train` by default.
        from_model: The file of a trained model to fine-tune, with a new optimizer.
        patience: The run stops after this many epochs without a better validation tau.
        checkpoint_seconds: The time between checkpoints inside an epoch.
        precision: The name of a Keras dtype policy.
        deterministic: Whether TensorFlow uses only deterministic operations, in the whole process.
        encoding, text_column, id_column, position_column: As for `read_paragraphs`.

    >>> resolve_settings(["train.jsonl"], "joint", changes={"epochs": 2}).flat()["epochs"]
    2
    """

    architecture: str
    train: list[str]
    network: dict[str, Any]
    valid: str | None = None
    format: str | None = None
    split: str | None = None
    skip_invalid: bool = False
    backbone: str | None = None
    vectors: str | None = None
    extra_text: Sequence[str] = ()
    recipe: str | None = None
    from_model: str | None = None
    epochs: Size = 5
    seed: Count = 0
    batch_size: Size = 16
    patience: Size = 3
    validation_beam: Size = 1
    checkpoint_seconds: NonNegative = 60
    precision: Literal["float32", "mixed_float16", "mixed_bfloat16"] = "float32"
    encoding: str | None = None
    text_column: Columns = None
    id_column: Columns = None
    position_column: str | int | None = None
    deterministic: bool = False

    def flat(self) -> dict[str, Any]:
        """The settings that `--set` takes."""
        return {**{name: getattr(self, name) for name in _TRAINING}, **self.network}


def resolve_settings(
    train: Sequence[StrPath],
    architecture: str | None = None,
    *,
    valid: StrPath | None = None,
    backbone: StrPath | None = None,
    vectors: StrPath | None = None,
    extra_text: Sequence[StrPath] = (),
    recipe: str | None = None,
    from_model: StrPath | None = None,
    changes: dict[str, Any] | None = None,
    **reading: Any,
) -> RunSettings:
    """Builds and checks a run's settings. `changes` override the recipe, which overrides the defaults.

    With `from_model`, that model's architecture and settings take the recipe's place. Otherwise the default
    architecture is `tgcm`. `reading` holds the options of `read_paragraphs`.
    """
    changes = changes or {}
    inherited: dict[str, Any] = {}
    if from_model:
        if backbone or vectors or extra_text or recipe:
            raise InputError("Leave out the backbone, vectors, extra text and recipe: a trained model has its own.")
        architecture, inherited = _inherit(from_model, architecture, changes)
    architecture = architecture or "tgcm"
    check_known("architecture", [architecture], ARCHITECTURES)
    chosen = ARCHITECTURES[architecture]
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
    values = {**chosen.defaults, **chosen.recipes.get(recipe or "", {}), **inherited, **changes, **chosen.fixed}
    training = {name: values[name] for name in _TRAINING if name in values}
    backbone = absolute(backbone) if backbone and Path(backbone).is_dir() else backbone or values.get("backbone")
    return RunSettings(
        architecture,
        [absolute(path) for path in train],
        asdict(chosen.settings(**{name: values[name] for name in of_network if name in values})),
        valid=absolute(valid) if valid else None,
        backbone=str(backbone) if backbone and not from_model else None,
        vectors=absolute(vectors) if vectors else None,
        extra_text=[absolute(path) for path in extra_text],
        recipe=recipe,
        from_model=absolute(model_file(from_model)) if from_model else None,
        **reading,
        **training,
    )


def _inherit(model: StrPath, asked: str | None, changes: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Returns a trained model's architecture and settings, and refuses changes that would not fit its weights."""
    architecture, settings = describe_stored(stored_config(model))
    if asked not in (None, architecture):
        raise InputError(f"{model} is a {architecture}, not a {asked}. Leave the architecture out.")
    free = [name for name in settings if name in _SCHEDULE or name.endswith("dropout")]
    for name, value in settings.items():
        if name not in free and changes.get(name, value) != value:
            raise InputError(
                f"{model} was built with {name}={value}. Of its settings, only these can change: {', '.join(free)}."
            )
    return architecture, settings


def absolute(path: StrPath) -> str:
    """Makes a path absolute, so that the run can be resumed from another working directory."""
    return "-" if path == "-" else str(Path(path).absolute())
