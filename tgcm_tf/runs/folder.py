"""A training run's folder: its files, its lock and its stored settings."""

import errno
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

import filelock
import tensorflow as tf

from tgcm_tf.core.checks import check_format_version
from tgcm_tf.core.files import StrPath, is_partial, write_json
from tgcm_tf.errors import InputError, ModelError, TgcmError
from tgcm_tf.models.backbone_settings import without_retired
from tgcm_tf.presets import MODEL_FILE
from tgcm_tf.runs.settings import RunSettings

FORMAT_VERSION = 1

_LOCK = ".lock"


class RunFolder:
    """A training run's folder, with the path of each of its files.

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

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Creates the folder and locks it against other runs. The system releases the lock when a process dies."""
        lock = filelock.FileLock(self.path / _LOCK, blocking=False)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.path).close()
            lock.acquire()
        except filelock.Timeout:
            raise InputError(
                f"Another run is training in {self.path}. Wait for it, or choose another folder."
            ) from None
        except OSError as error:
            cause = "it is a file" if self.path.is_file() else error.strerror
            raise InputError(f"Cannot write a run to {self.path}: {cause}. Choose another folder.") from error
        try:
            yield
        finally:
            lock.release()

    def check_unused(self) -> None:
        """Refuses a folder that holds anything."""
        if any(not is_partial(entry) and entry.name != _LOCK for entry in self.path.iterdir()):
            raise InputError(f"{self.path} is not empty. Pass --resume or --overwrite, or choose another folder.")

    def check_replaceable(self) -> None:
        """Refuses a folder that is not a run's, if a run would overwrite files in it."""
        with suppress(OSError, TypeError, ValueError):
            if {"format_version", "architecture"} <= dict(json.loads(self.settings.read_bytes())).keys():
                return
        files = self.model, self.settings, self.history, self.card, self.checkpoint, self.tensorboard
        if taken := [file.name for file in files if os.path.lexists(file)]:
            raise InputError(
                f"{self.path} is not a run's folder, and a run would replace its {', '.join(taken)}. "
                "Choose another folder."
            )

    def delete_progress(self) -> None:
        """Deletes an earlier run's checkpoint and logs. Its model, history and card stay until they are replaced."""
        self.checkpoint.unlink(missing_ok=True)
        if self.tensorboard.exists():
            shutil.rmtree(self.tensorboard)

    @contextmanager
    def explaining_full_disk(self) -> Iterator[None]:
        """Turns the full-disk errors of Python, HDF5 and TensorBoard into one that says which files are intact."""
        try:
            yield
        except (OSError, RuntimeError, tf.errors.OpError) as error:
            causes = [os.strerror(number) for number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
            if not (cause := next((cause for cause in causes if cause in str(error)), None)):
                raise
            kept = "".join(f" {file.name} is whole." for file in (self.model, self.checkpoint) if file.exists())
            then = "pass --resume" if self.checkpoint.exists() else "start again with --overwrite"
            raise TgcmError(f"Cannot write to {self.path}: {cause}.{kept} Make room, and {then}.") from error

    def write_settings(self, settings: RunSettings) -> None:
        write_json(self.settings, {"format_version": FORMAT_VERSION, **asdict(settings)})

    def read_settings(self) -> RunSettings:
        if not self.settings.is_file():
            raise ModelError(f"{self.path} holds no run: it has no {self.settings.name}.")
        try:
            stored = dict(json.loads(self.settings.read_text(encoding="utf-8")))
            check_format_version(stored.pop("format_version", None), FORMAT_VERSION, str(self.settings))
            settings = RunSettings(**stored)
            return replace(settings, network=without_retired(settings.network))
        except ModelError:
            raise
        except (TypeError, ValueError) as error:
            raise ModelError(f"{self.settings} is damaged: {error}") from error
