"""Opening a stored model."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import keras

from tgcm_tf.errors import ModelError, check_format_version
from tgcm_tf.files import StrPath
from tgcm_tf.models import compact
from tgcm_tf.models.task import FORMAT_VERSION, OrderingModel
from tgcm_tf.models.trust import check_config
from tgcm_tf.presets import BUNDLED, locate

MODEL_FILE = "model.keras"


def load(path: StrPath | None = None) -> OrderingModel:
    """Opens the bundled English model, or a `.keras` file, a file from `save_compact`, or a run folder's best model.

    It never unpickles, and never runs code from the file.

    Raises:
        ModelError: It is missing, damaged, not one of this package's, or from a newer release.
    """
    file = model_file(BUNDLED if path is None else path)
    with _opened(file) as archive:
        config = _config(archive)
        if compact.is_compact(archive):
            return compact.restore(archive, config)
        # Keras would also read weights from other formats than this one.
        if "model.weights.h5" not in archive.namelist() or archive.testzip():
            raise ModelError(f"{file}: not a whole model of this package (its weights are missing or damaged).")
        return keras.saving.load_model(file, safe_mode=True)


def stored_config(path: StrPath) -> dict[str, Any]:
    """The Keras config of what `load` would open, without building it."""
    with _opened(model_file(path)) as archive:
        return _config(archive)


def model_file(path: StrPath) -> Path:
    """The file itself, a run folder's, or the bundled one."""
    if not isinstance(path, str | os.PathLike):
        raise ModelError(f"Expected a model's path, got {type(path).__name__}.")
    place = locate(path)
    file = place / MODEL_FILE if place.is_dir() else place
    if not file.is_file():
        raise ModelError(f"{file}: no such file. Expected a .keras file, or a run folder that has finished an epoch.")
    return file


@contextmanager
def _opened(file: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except ModelError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        AttributeError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        cause = str(error).partition("\n")[0][:200]
        raise ModelError(f"{file}: not a whole model of this package ({cause}).") from error


def _config(archive: zipfile.ZipFile) -> dict[str, Any]:
    stored = json.loads(archive.read("config.json"))
    check_format_version(stored["config"].get("format_version"), FORMAT_VERSION, str(archive.filename))
    check_config(stored, str(archive.filename))
    if not issubclass(keras.saving.get_registered_object(stored["registered_name"]), OrderingModel):
        raise ModelError(f"{archive.filename}: holds a {stored['class_name']}, not a model that orders sentences.")
    return stored
