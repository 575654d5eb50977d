"""The table of presets, with their files and cards beside it, and finding a model's file by name or path."""

import os
from pathlib import Path

from tgcm_tf.core.errors import ModelError
from tgcm_tf.core.files import StrPath
from tgcm_tf.core.formats import ONNX_SUFFIX

BUNDLED = "bundled"
BUNDLED_FILE = Path(__file__).parent / "english.tgcm"
PRESETS = {BUNDLED: BUNDLED_FILE}

MODEL_FILE = "model.keras"  # in a run folder


def locate(model: StrPath) -> Path:
    """Where a model is. The string `bundled` always means the bundled one; `./bundled` is a path."""
    return PRESETS[model] if isinstance(model, str) and model in PRESETS else Path(model)


def model_file(model: StrPath) -> Path:
    """The file of a preset or of a run folder's best model, or the file itself."""
    if not isinstance(model, str | os.PathLike):
        raise ModelError(f"Expected a model's path, got {type(model).__name__}.")
    place = locate(model)
    file = place / MODEL_FILE if place.is_dir() else place
    if not file.is_file():
        expected = f"a model's file, a run folder that has finished an epoch, or a preset ({', '.join(PRESETS)})"
        raise ModelError(f"{file}: no such file. Expected {expected}.")
    return file


def keras_file(model: StrPath) -> Path:
    """The `model_file` of a model that Keras is to open. An ONNX export is refused."""
    if (file := model_file(model)).suffix == ONNX_SUFFIX:
        raise ModelError(f"{file} is for the ONNX engine alone. Give Keras the model that it was exported from.")
    return file
