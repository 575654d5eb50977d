"""The bundled model, with its card beside it. This needs no TensorFlow."""

from pathlib import Path

from tgcm_tf.files import StrPath

BUNDLED = "bundled"
BUNDLED_FILE = Path(__file__).parent / "english.tgcm"


def locate(model: StrPath) -> Path:
    """Where a model is. The string `bundled` always means the bundled one; `./bundled` is a path."""
    return BUNDLED_FILE if model == BUNDLED else Path(model)
