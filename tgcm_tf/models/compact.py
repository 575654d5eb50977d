"""A small file for a finished model: its large matrices in 8 bits, and no optimizer.

It is a zip of `config.json`, as in a `.keras` file, `compact.json`, and a NumPy array for each weight.
"""

import json
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import keras
import numpy as np

from tgcm_tf.errors import InputError, check_format_version
from tgcm_tf.files import written_aside

if TYPE_CHECKING:
    from tgcm_tf.models.task import OrderingModel

FORMAT_VERSION = 1

_ABOUT = "compact.json"
_LEAST_SIZE = 4096  # smaller weights cost little, and a bias or a norm suffers most from rounding


def save_compact(model: "OrderingModel", path: Path) -> None:
    """Writes the file, which appears whole or not at all."""
    if path.suffix == ".keras":
        raise InputError(f"{path}: Keras cannot open a compact file. Give it another ending, such as .tgcm.")
    config = keras.saving.serialize_keras_object(model)
    del config["compile_config"]
    with written_aside(path) as aside, zipfile.ZipFile(aside, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("config.json", json.dumps(config))
        archive.writestr(_ABOUT, json.dumps({"format_version": FORMAT_VERSION, "weights": len(model.weights)}))
        for index, weight in enumerate(model.weights):
            for name, array in _pack(weight.numpy()).items():
                with archive.open(f"{index}/{name}.npy", "w") as file:
                    np.save(file, array)


def _pack(values: np.ndarray) -> dict[str, np.ndarray]:
    # A matrix with no negative entry is a table of probabilities, whose smallest ones matter too.
    if values.ndim != 2 or values.size < _LEAST_SIZE or values.dtype.kind != "f" or values.min() >= 0:
        return {"values": values}
    # A scale for each row or for each column, whichever gives the finer steps.
    peaks = min((np.abs(values).max(axis, keepdims=True) for axis in (0, 1)), key=lambda peak: np.mean(peak**2))
    scale = np.where(peaks > 0, peaks / 127, 1).astype(np.float32)
    return {"values": np.rint(values / scale).astype(np.int8), "scale": scale}


def is_compact(archive: zipfile.ZipFile) -> bool:
    """Whether `save_compact` wrote it."""
    return _ABOUT in archive.namelist()


def restore(archive: zipfile.ZipFile, config: dict[str, Any]) -> "OrderingModel":
    """Builds the model, compiled with a new optimizer, and fills its weights."""
    about, names = json.loads(archive.read(_ABOUT)), set(archive.namelist())
    check_format_version(about.get("format_version"), FORMAT_VERSION, str(archive.filename))

    def read(name: str) -> np.ndarray:
        with archive.open(name) as file:
            return np.lib.format.read_array(file, allow_pickle=False)

    model = keras.saving.deserialize_keras_object(config, safe_mode=True)
    for index, weight in zip(range(about["weights"]), model.weights, strict=True):
        values, scale = read(f"{index}/values.npy"), f"{index}/scale.npy"
        weight.assign(values * read(scale) if scale in names else values)
    return model
