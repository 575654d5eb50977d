"""Opening a stored model."""

import json
import zipfile
import zlib
from pathlib import Path

import keras

from tgcm_tf.errors import ModelError, check_format_version
from tgcm_tf.files import StrPath
from tgcm_tf.models.task import FORMAT_VERSION, OrderingModel

MODEL_FILE = "model.keras"


def load(path: StrPath | None = None) -> OrderingModel:
    """Opens a `.keras` file, or the best model of a run folder.

    Raises:
        ModelError: It is missing, damaged, not one of this package's, or from a newer release.
    """
    if path is None:
        raise ModelError("No model is bundled. Name a run folder or a .keras file; `tgcm train` makes one.")
    file = Path(path, MODEL_FILE) if Path(path).is_dir() else Path(path)
    if not file.is_file():
        raise ModelError(f"{file}: no such file. Expected a .keras file, or a run folder that has finished an epoch.")
    try:
        with zipfile.ZipFile(file) as archive:
            stored = json.loads(archive.read("config.json"))
        check_format_version(stored["config"].get("format_version"), FORMAT_VERSION, str(file))
        return keras.saving.load_model(file, safe_mode=True)
    except ModelError:
        raise
    except (zipfile.BadZipFile, zlib.error, OSError, AttributeError, KeyError, TypeError, ValueError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise ModelError(f"{file}: not a whole .keras model of this package ({cause}).") from error
