"""A run's checkpoint: one file with the network, its optimizer and the position in the data."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import keras
import numpy as np

from tgcm_tf.core.checks import check_format_version
from tgcm_tf.core.files import atomic_write
from tgcm_tf.errors import ModelError
from tgcm_tf.models import OrderingModel
from tgcm_tf.models.storage.trust import check_config

FORMAT_VERSION = 1


@dataclass
class Progress:
    """The progress of a training run.

    Attributes:
        data: The fingerprint of its training and validation paragraphs.
        epoch: The number of finished epochs.
        step: The number of finished batches in the next one.
        seconds: The total training time, including that before any resume.
        history: The logs of each finished epoch.
        metrics: The running totals behind the unfinished epoch's logs.

    >>> progress = Progress("fingerprint", history=[{"epoch": 1, "val_tau": 0.6}, {"epoch": 2, "val_tau": 0.5}])
    >>> progress.best["epoch"], progress.stalled(patience=1)
    (1, True)
    """

    data: str
    epoch: int = 0
    step: int = 0
    seconds: float = 0.0
    history: list[dict[str, float]] = field(default_factory=list)
    metrics: list[Any] = field(default_factory=list)

    @property
    def best(self) -> dict[str, float]:
        """The logs of the first epoch with the highest validation tau."""
        return max(self.history, key=lambda logs: logs["val_tau"])

    def stalled(self, patience: int) -> bool:
        """Whether validation tau has not risen for `patience` epochs."""
        return bool(self.history) and len(self.history) - 1 - self.history.index(self.best) >= patience


def _variables(model: OrderingModel) -> list[keras.Variable]:
    """The weights, dropout's random state, and the optimizer with its schedule."""
    if not model.optimizer.built:
        model.optimizer.build(model.trainable_variables)
    return [*model.variables, *model.optimizer.variables]


def save_checkpoint(path: Path, model: OrderingModel, progress: Progress) -> None:
    """Replaces the checkpoint atomically, so that a killed process leaves the old one or the new one."""
    about = {
        "format_version": FORMAT_VERSION,
        "model": keras.saving.serialize_keras_object(model),
        "progress": asdict(progress),
    }
    arrays = [variable.numpy() for variable in _variables(model)]
    with atomic_write(path) as partial:
        np.savez(partial, *arrays, about=np.frombuffer(json.dumps(about).encode(), np.uint8))


def read_progress(path: Path) -> Progress:
    """Reads a checkpoint's progress, without building its model."""
    with _opened(path) as (about, _):
        return Progress(**about["progress"])


def load_checkpoint(path: Path) -> OrderingModel:
    """Rebuilds the model as it was at the checkpoint."""
    with _opened(path) as (about, stored):
        model = keras.saving.deserialize_keras_object(about["model"])
        arrays = (stored[f"arr_{index}"] for index in range(len(stored.files) - 1))
        for variable, array in zip(_variables(model), arrays, strict=True):
            variable.assign(array)
        return model


@contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], Any]]:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            about = json.loads(stored["about"].tobytes())
            check_format_version(about.get("format_version"), FORMAT_VERSION, str(path))
            check_config(about["model"], str(path))
            yield about, stored
    except ModelError:
        raise
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is damaged ({error}). Pass --overwrite to start the run again.") from error
