"""Writing a SavedModel that a server can load with no Python code of ours."""

from pathlib import Path

import tensorflow as tf

from tgcm_tf import __version__
from tgcm_tf.errors import InputError
from tgcm_tf.files import write_json, written_aside
from tgcm_tf.models.graphs import TEXT, order_text
from tgcm_tf.models.task import OrderingModel

FORMAT_VERSION = 1


def export_model(model: OrderingModel, path: Path) -> Path:
    """Writes the model to a new folder, which appears whole or not at all."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} exists already. Export to a new folder, such as the next version number.")

    @tf.function(input_signature=[TEXT], autograph=False)
    def greedy(text: tf.Tensor) -> dict[str, tf.Tensor]:
        outputs = order_text(model, text, beam=1)
        best = {"order": outputs["orders"][:, 0], "log_prob": outputs["log_probs"][:, 0]}
        return {**best, "num_sentences": outputs["num_sentences"], "status": outputs["status"]}

    # The root holds just what the graph reads. Tracking the Keras model would add the optimizer's state.
    root = tf.Module()
    root.weights = list(greedy.get_concrete_function().variables)
    root.resources = model.preprocessor.resources()
    with written_aside(path) as aside:
        tf.saved_model.save(root, str(aside), signatures={"serving_default": greedy})
        about = {"format_version": FORMAT_VERSION, "tgcm_tf": __version__, "network": model.name}
        write_json(aside / "assets.extra" / "tgcm.json", about)
    return path


def next_version(folder: Path) -> Path:
    """The numbered folder after the highest one in `folder`."""
    numbers = [int(entry.name) for entry in folder.glob("*") if entry.name.isdecimal()]
    return folder / str(max(numbers, default=0) + 1)
