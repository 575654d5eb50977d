"""A project's settings for `tgcm review`, from `tgcm.toml` or from `[tool.tgcm]` in `pyproject.toml`."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from tgcm_tf.core.checks import check_known
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.review.findings import TITLES
from tgcm_tf.jobs.review.folders import Patterns
from tgcm_tf.jobs.review.printing import OUTPUT_FORMATS
from tgcm_tf.jobs.review.reviewer import check_threshold
from tgcm_tf.presets import PRESETS

_TEXTS, _LISTS = ("model", "baseline", "output-format"), ("exclude", "ignore")


@dataclass(frozen=True)
class Settings:
    """The settings of `tgcm review`. `ignore` lists the kinds of finding not to report."""

    model: str | None = None
    threshold: float | None = None
    baseline: Path | None = None
    output_format: str = "text"
    exclude: Patterns | None = None
    ignore: tuple[str, ...] = ()


def find_settings(folder: Path) -> Settings:
    """The settings of this folder or its nearest parent that has any. `tgcm.toml` wins over `pyproject.toml`."""
    for file in (each / name for each in (folder, *folder.parents) for name in ("tgcm.toml", "pyproject.toml")):
        try:
            if os.path.isfile(file) and (table := _table(file)) is not None:
                return _settings(table, file.parent)
        except (OSError, ValueError) as error:
            raise InputError(f"{file}: {error}") from None
    return Settings()


def _table(file: Path) -> Any:
    """The file's tgcm table, or None. A `pyproject.toml` that never names tgcm is not parsed, so it cannot fail."""
    content, is_own = file.read_bytes(), file.name == "tgcm.toml"
    table = tomllib.loads(content.decode("utf-8-sig")) if is_own or b"tgcm" in content else {}
    own = tools.get("tgcm") if isinstance(tools := table.get("tool"), dict) else None
    return table if own is None and is_own else own


def _settings(table: Any, folder: Path) -> Settings:
    """Checks a table and converts it. Its paths and patterns are relative to `folder`."""
    if not isinstance(table, dict):
        raise InputError("tool.tgcm must be a table.")
    check_known("setting", table, ("threshold", *_TEXTS, *_LISTS))
    for name, value in table.items():
        if name == "threshold":
            check_threshold(value)
        elif name in _TEXTS and not isinstance(value, str):
            raise InputError(f"{name} must be a string, not {value!r}.")
        elif name in _LISTS and not (isinstance(value, list) and all(isinstance(each, str) for each in value)):
            raise InputError(f"{name} must be a list of strings, not {value!r}.")
    check_known("output-format", [output_format := table.get("output-format", "text")], OUTPUT_FORMATS)
    check_known("kind", ignore := table.get("ignore", []), TITLES)
    model, baseline = table.get("model"), table.get("baseline")
    return Settings(
        model if model is None or model in PRESETS else str(folder / model),
        table.get("threshold"),
        None if baseline is None else folder / baseline,
        output_format,
        Patterns(folder, GitIgnoreSpec.from_lines(table.get("exclude", []))),
        tuple(ignore),
    )
