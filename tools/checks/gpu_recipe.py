"""Checks that the PyTorch network of tools/presets computes what Keras does. It needs the extra `benchmark`."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import tgcm_tf
from tgcm_tf.cli.console import import_tensorflow_quietly, run
from tgcm_tf.core.tokens import content_keys

LIMIT = 1e-3
STORY = tgcm_tf.read_paragraphs(Path(__file__).parents[2] / "examples" / "shuffled.txt")[0]
# The second needs two of ALBERT's windows.
PARAGRAPHS = [STORY, [f"{first} {second}" for first in STORY for second in STORY]]


class AsKerasReads:
    """Stands in for the random generator of a batch: it gives one order, and hides no token."""

    def __init__(self, order: np.ndarray) -> None:
        self.permutation, self.random = lambda _: order, np.ones


def largest_difference(model: Any, file: Path) -> float:
    """In the log-probability of a pick, or of a sentence's belonging."""
    sys.path.insert(0, str(Path(__file__).parents[1] / "presets"))
    from gpu_batches import batches
    from gpu_examples import Example
    from gpu_losses import pick_scores
    from gpu_network import Network

    network, differences = Network(file, "cpu"), []
    for sentences in PARAGRAPHS:
        order = np.argsort(content_keys(network.reader().tokenizer.read(sentences)[0], np), kind="stable")
        (batch,) = batches([Example(sentences, [])], [network.reader()], 768, AsKerasReads(order))
        read, score = network.read(batch.readings[0], batch.present, batch.ordered), model.score(sentences)
        picks = (pick_scores(read)[0] / network.weights["temperature"]).log_softmax(-1).diag()
        differences += [picks.detach().numpy() - np.log(score.steps)]
        differences += [read.belonging[0].sigmoid().log().detach().numpy() - np.log(score.belongs)]
    return float(np.abs(np.concatenate(differences)).max())


def main() -> None:
    import_tensorflow_quietly()
    careful: Any = tgcm_tf.load("careful")
    with tempfile.TemporaryDirectory() as folder:
        for name, model in {"MiniLM": tgcm_tf.load(), "ALBERT": careful.first_pointer()}.items():
            model.save_compact(file := Path(folder, f"{name}.tgcm"))
            print(f"{name}: {(difference := largest_difference(model, file)):.1e}")
            if not difference < LIMIT:
                raise tgcm_tf.TgcmError(f"The two networks differ by more than {LIMIT}.")


if __name__ == "__main__":
    sys.exit(run(main))
