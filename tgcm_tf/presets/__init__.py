"""The presets, which are the trained models in the package, and finding a model's file by name or path."""

import os
from pathlib import Path
from typing import NamedTuple

from tgcm_tf.core.files import StrPath
from tgcm_tf.errors import ModelError
from tgcm_tf.storage.formats import ONNX_SUFFIX, holds_saved_model


class Preset(NamedTuple):
    """A model's file, and the language model that judges its orders, if one does."""

    file: Path
    language_model: str | None = None


class DefaultPreset(str):
    """A preset's name that the user did not give. No file shadows it, and text in another language may overrule it."""


BUNDLED, CAREFUL, THOROUGH, MULTILINGUAL = "bundled", "careful", "thorough", "multilingual"
BUNDLED_FILE = Path(__file__).parent / "english.tgcm"
CAREFUL_FILE = BUNDLED_FILE.with_name("careful.tgcm")
MULTILINGUAL_FILE = BUNDLED_FILE.with_name("multilingual.thin")
PRESETS = {
    BUNDLED: Preset(BUNDLED_FILE),
    CAREFUL: Preset(CAREFUL_FILE),
    THOROUGH: Preset(CAREFUL_FILE, "HuggingFaceTB/SmolLM2-135M@93efa2f097d58c2a74874c7e644dbc9b0cee75a2"),
    MULTILINGUAL: Preset(MULTILINGUAL_FILE),
}
# Where `multilingual` has a tau of 0.2 or more, as `tools/presets/score_languages.py` measures it.
MULTILINGUAL_LANGUAGES = frozenset("ar bg bn de el es fa fr hi id it ja ko nl pl pt ro ru tr vi zh".split())
# The fields of `FluencyWeights`, as `tools/presets/thorough.py` fits them.
FLUENCY_WEIGHTS = 0.81, 0.10

MODEL_FILE = "model.keras"  # in a run folder


def find_preset(model: StrPath) -> Preset | None:
    """The preset that a string names. A model's file or a run folder of that name wins, except over `bundled`."""
    if not isinstance(model, str) or model not in PRESETS:
        return None
    is_shadowed = Path(model).is_file() or Path(model, MODEL_FILE).is_file()
    return None if is_shadowed and model != BUNDLED and not isinstance(model, DefaultPreset) else PRESETS[model]


def locate(model: StrPath) -> Path:
    """Where a preset or a path is."""
    return preset.file if (preset := find_preset(model)) else Path(model)


def preset_language_model(model: StrPath) -> str | None:
    """The language model that comes with a preset."""
    return preset.language_model if (preset := find_preset(model)) else None


def model_file(model: StrPath) -> Path:
    """The file of a preset or of a run folder's best model, or the file itself. A thin preset is completed first."""
    if not isinstance(model, str | os.PathLike):
        raise ModelError(f"Expected a model's path, got {type(model).__name__}.")
    place = locate(model)
    file = place / MODEL_FILE if place.is_dir() else place
    if not file.is_file():
        if place.is_dir() and holds_saved_model(place):
            raise ModelError(
                f"{place} is a SavedModel export. Name the model that it was exported from, or run the export with "
                "`tgcm serve`, tgcm_tf.serving.SavedModelLayer or tf.saved_model.load."
            )
        expected = f"a model's file, a run folder that has finished an epoch, or a preset ({', '.join(PRESETS)})"
        raise ModelError(f"{file}: no such file. Expected {expected}.")
    if file.suffix == MULTILINGUAL_FILE.suffix:
        from tgcm_tf.presets.thin import whole_file  # which imports NumPy and Hugging Face's client

        return whole_file(file)
    return file


def keras_file(model: StrPath) -> Path:
    """The `model_file` of a model that Keras is to open. What only the ONNX engine runs is refused."""
    if (file := model_file(model)).suffix == ONNX_SUFFIX:
        raise ModelError(f"{file} is for the ONNX engine alone. Give Keras the model that it was exported from.")
    if preset_language_model(model):
        raise ModelError(f"{model} runs on the ONNX engine alone. To train or export, use {CAREFUL}.")
    return file
