"""The files of a run."""

import errno
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import tensorflow as tf

from tgcm_tf.core.checks import check_format_version
from tgcm_tf.core.errors import InputError, ModelError, TgcmError
from tgcm_tf.core.files import StrPath, is_partial, write_json
from tgcm_tf.presets import MODEL_FILE
from tgcm_tf.runs.settings import RunSettings

FORMAT_VERSION = 1


class RunFolder:
    """Names a run's files, and keeps its settings.

    >>> RunFolder("runs/mine").model.name
    'model.keras'
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.model = self.path / MODEL_FILE
        self.settings = self.path / "settings.json"
        self.history = self.path / "history.json"
        self.card = self.path / "README.md"
        self.checkpoint = self.path / "checkpoint.npz"
        self.tensorboard = self.path / "tensorboard"

    def check_unused(self) -> None:
        """Refuses a folder that holds anything."""
        if self.path.is_dir() and any(not is_partial(entry) for entry in self.path.iterdir()):
            raise InputError(f"{self.path} is not empty. Pass --resume or --overwrite, or choose another folder.")

    def clear(self) -> None:
        """Deletes an earlier run's files, and no others."""
        for file in (self.checkpoint, self.model, self.history, self.card, self.settings):
            file.unlink(missing_ok=True)
        if self.tensorboard.exists():
            shutil.rmtree(self.tensorboard)

    @contextmanager
    def naming_failed_writes(self) -> Iterator[None]:
        """Says what is kept after a full disk, which Python, HDF5 and TensorBoard each report in their own way."""
        try:
            yield
        except (OSError, RuntimeError, tf.errors.OpError) as error:
            causes = [os.strerror(number) for number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
            if not (cause := next((cause for cause in causes if cause in str(error)), None)):
                raise
            kept = "Its best model and last checkpoint are whole. Make room, and pass --resume."
            raise TgcmError(f"Cannot write to {self.path}: {cause}. {kept}") from error

    def write_settings(self, settings: RunSettings) -> None:
        write_json(self.settings, {"format_version": FORMAT_VERSION, **asdict(settings)})

    def read_settings(self) -> RunSettings:
        if not self.settings.is_file():
            raise ModelError(f"{self.path} holds no run: it has no {self.settings.name}.")
        try:
            stored = dict(json.loads(self.settings.read_text(encoding="utf-8")))
            check_format_version(stored.pop("format_version", None), FORMAT_VERSION, str(self.settings))
            return RunSettings(**stored)
        except ModelError:
            raise
        except (TypeError, ValueError) as error:
            raise ModelError(f"{self.settings} is damaged: {error}") from error
