"""The layout of an exported model's folder of versions, and of one version."""

import json
import os
from pathlib import Path

from tgcm_tf.core.checks import check_format_version
from tgcm_tf.core.files import StrPath
from tgcm_tf.errors import ModelError
from tgcm_tf.storage.formats import SAVED_MODEL_GRAPH

FORMAT_VERSION = 1

GRAPH = SAVED_MODEL_GRAPH
ABOUT = "assets.extra/tgcm.json"
WARM_UP = "assets.extra/tf_serving_warmup_requests"


def versions(folder: StrPath) -> dict[int, Path]:
    """The numbered folders, as a server sees them."""
    return {int(entry.name): entry for entry in Path(folder).glob("*") if entry.name.isascii() and entry.name.isdigit()}


def next_version(folder: StrPath) -> Path:
    """The numbered folder after the highest one in `folder`."""
    return Path(folder, str(max(versions(folder), default=0) + 1))


def served_name(folder: StrPath) -> str:
    """The name under which a folder of versions is served: its own, also where it is a link."""
    return Path(os.path.abspath(folder)).name


def check_versions(folder: StrPath) -> None:
    """Refuses a folder in which a server would find nothing."""
    if Path(folder, GRAPH).exists():
        raise ModelError(f"{folder} is one version. Serve the folder above it, which holds the numbered versions.")
    if not versions(folder):
        raise ModelError(f"{folder} holds no numbered version. `tgcm export --out {folder}` writes one.")


def check_export(path: StrPath) -> None:
    """Refuses a folder that is not one version of an export, or is from a newer release."""
    if not Path(path, GRAPH).is_file():
        inside = versions(path)
        hint = f"Name one version, such as {inside[max(inside)]}." if inside else "`tgcm export` writes one."
        raise ModelError(f"{path} holds no SavedModel. {hint}")
    try:
        found = json.loads(Path(path, ABOUT).read_bytes())["format_version"]
    except (OSError, KeyError, TypeError, ValueError):
        found = None
    check_format_version(found, FORMAT_VERSION, str(path))
