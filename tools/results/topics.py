"""Describes the topics of trained TGCMs, and how much they say about order, on a corpus's validation split.

A topic is in use if it gets over a tenth of an even share of the training text's words. The cosines are between the
sentences' vectors of Eq. 5. The tau is that of sorting by a ridge regression from those vectors to position.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import tgcm_tf
from tgcm_tf.cli.console import import_tensorflow_quietly, run
from tgcm_tf.core.batching import windows
from tgcm_tf.core.paragraphs import as_text
from tgcm_tf.metrics import estimate, tally

MOST_PARAGRAPHS, RIDGE = 2500, 3.0


def shared_topics(model: Any, paragraphs: list[list[str]]) -> Iterator[np.ndarray]:
    """Each paragraph's vectors of Eq. 5, as the network gets them: `float[n, topics]`."""
    from tgcm_tf.text.topics import WholeAndEach

    for batch in windows(paragraphs, 32):
        token_ids = model.preprocessor(list(map(as_text, batch)))["token_ids"]
        topics = model.topic_model(token_ids, WholeAndEach()(token_ids[..., 0] > 0)).numpy()
        for sentences, (whole, *each) in zip(batch, topics, strict=True):
            product = whole * np.array(each[: len(sentences)])
            yield product / np.linalg.norm(product, axis=1, keepdims=True)


def topics_in_use(model: Any, paragraphs: list[list[str]]) -> int:
    shares = model.infer_topics(paragraphs)
    words = (shares / shares.min(axis=1, keepdims=True) - 1).sum(axis=0)  # the least share is the prior's alone
    return int((words > 0.1 * words.mean()).sum())


def describe(model: Any, train: list[list[str]], valid: list[list[str]]) -> str:
    """The cells of a model's row."""
    known, held_out = np.vstack(list(shared_topics(model, train))), list(shared_topics(model, valid))
    positions = np.concatenate([np.linspace(-1, 1, len(sentences)) for sentences in train])
    weights = np.linalg.solve(known.T @ known + RIDGE * np.eye(known.shape[1]), known.T @ positions)
    orders = []
    random = np.random.default_rng(0)
    for vectors in held_out:  # ties must not fall in the author's order
        orders.append(np.lexsort((random.random(len(vectors)), vectors @ weights)).tolist())
    cosines = [vectors @ vectors.T for vectors in held_out]
    near = np.concatenate([np.diag(each, 1) for each in cosines]).mean()
    far = np.concatenate([each[np.triu_indices(len(each), 2)] for each in cosines]).mean()
    tau = estimate(tally(valid, orders)["tau"])
    return f"{topics_in_use(model, train)} of {model.settings.topics} | {near:.2f} | {far:.2f} | {tau:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that the models were trained on")
    parser.add_argument("runs", nargs="+", metavar="RUN", type=Path)
    args = parser.parse_args()
    train, valid = (
        [p for p in tgcm_tf.read_paragraphs(args.corpus, split=split) if len(p) > 1][:MOST_PARAGRAPHS]
        for split in ("train", "valid")
    )
    import_tensorflow_quietly()
    print("| Run | Topics in use | Cosine of neighbours | Cosine of other pairs | Tau of topics alone |")
    print("|---" * 5 + "|")
    for folder in args.runs:
        print(f"| {folder.name} | {describe(tgcm_tf.load(folder), train, valid)} |", flush=True)


if __name__ == "__main__":
    sys.exit(run(main))
