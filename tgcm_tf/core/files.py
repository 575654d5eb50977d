"""Writing files so that a reader never sees half of one."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tgcm_tf.core.errors import InputError

StrPath = str | os.PathLike[str]

_STAGING = ".partial-"


@contextmanager
def written_aside(path: StrPath) -> Iterator[Path]:
    """Yields a temporary path for a file or folder, and renames it to `path` if the block succeeds."""
    target = Path(path).resolve()
    if Path(path).exists() and not (target.is_file() or target.is_dir()):
        raise InputError(f"{path} is a device or a pipe. Name an ordinary file.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=_STAGING, dir=target.parent) as staging:
        aside = Path(staging, target.name)
        yield aside
        if aside.is_file():
            with aside.open("rb+") as file:
                os.fsync(file.fileno())
        os.replace(aside, target)


def is_partial(path: Path) -> bool:
    """Whether it is what a killed `written_aside` left."""
    return path.name.startswith(_STAGING)


def remove_partial(folder: Path) -> None:
    """Deletes what a killed `written_aside` left in `folder`."""
    for staging in filter(is_partial, folder.iterdir()):
        shutil.rmtree(staging)


def write_text(path: StrPath, text: str) -> None:
    """Replaces the file in one step."""
    with written_aside(path) as aside:
        aside.write_text(text, encoding="utf-8")


def write_json(path: StrPath, value: object) -> None:
    """Replaces the file in one step with indented JSON."""
    write_text(path, json.dumps(value, indent=2) + "\n")
