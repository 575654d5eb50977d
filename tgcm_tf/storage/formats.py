"""Export formats: choosing between a SavedModel and ONNX."""

from pathlib import Path

from tgcm_tf.core.checks import check_known
from tgcm_tf.core.files import StrPath, first_bytes
from tgcm_tf.errors import InputError

EXPORT_FORMATS = ("tf_saved_model", "onnx")
ONNX_SUFFIX = ".onnx"
ONNX_PRODUCER = "tgcm-tf"
SAVED_MODEL_GRAPH = "saved_model.pb"


def export_format(path: Path, asked: str | None) -> str:
    """The format asked for, or else the one that the name implies. Refuses a name that ONNX cannot have."""
    chosen = asked or ("onnx" if path.suffix == ONNX_SUFFIX else "tf_saved_model")
    check_known("format", [chosen], EXPORT_FORMATS)
    if chosen == "onnx" and (path.suffix != ONNX_SUFFIX or path.is_dir()):
        raise InputError(f"{path}: an ONNX export is one file, whose name ends in {ONNX_SUFFIX}.")
    return chosen


def is_onnx_export(path: StrPath) -> bool:
    """Whether this package wrote the ONNX file. The producer's name is its second field, after the version."""
    return first_bytes(path)[4:].startswith(ONNX_PRODUCER.encode())


def holds_saved_model(folder: Path) -> bool:
    """Whether the folder is a SavedModel, or has numbered versions that are."""
    return (folder / SAVED_MODEL_GRAPH).is_file() or any(folder.glob(f"[0-9]*/{SAVED_MODEL_GRAPH}"))
