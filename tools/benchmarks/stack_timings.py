"""The measurements of stack.py. As a script it makes one: a pickled call comes in, and its result goes out."""

import contextlib
import pickle
import sys
import tempfile
import time
import warnings
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import tgcm_tf
import timings
import torch_timings
from tgcm_tf.core.batching import windows
from tgcm_tf.core.paragraphs import as_text

UNTIMED_STEPS = 3
_TGCM_CORPUS = 500  # paragraphs of each case, for the vocabulary and topics, whose fitting is not timed


class Case(NamedTuple):
    """A corpus to `fit` on, and how many of its paragraphs a timing takes. Only if `served` is the export timed."""

    corpus: timings.Paragraphs
    trained: int
    answered: int
    served: bool


def keras_side(network: str, backbone: str, cases: dict[str, Case]) -> dict[str, dict[str, Any]]:
    """Each case's figures for an untrained network, with the work that `torch_side` is to do under `torch`."""
    timings.quiet_tensorflow()
    warnings.simplefilter("ignore", tgcm_tf.TgcmWarning)  # that a long sentence is shortened
    model = _network(network, backbone, cases)
    figures = {name: _fitting(model, case) for name, case in cases.items()}
    with tempfile.TemporaryDirectory() as folder:
        exporting = timings.seconds(lambda: model.export(Path(folder, "1")))
        export = timings.quiet_tensorflow().saved_model.load(f"{folder}/1")
        with tgcm_tf.serving.LocalServer(folder, port=0) as server:
            for name, case in cases.items():
                paragraphs = list(islice(cycle(case.corpus), case.answered))
                figures[name]["predict"] = _rate(model.predict, paragraphs)
                if case.served:
                    figures[name] |= {"export": exporting, **_serving(export, server, paragraphs)}
                    token_ids = model.preprocessor(list(map(as_text, paragraphs)))["token_ids"]
                    figures[name]["torch"] |= {"read": _sequences(model, token_ids), "answered": len(paragraphs)}
    return figures


def torch_side(work: dict[str, dict[str, Any]]) -> dict[str, dict[str, float]]:
    """PyTorch's paragraphs a second on the batches and sequences that `keras_side` read."""
    return {
        name: {
            "torch_fit": each["trained"] / torch_timings.training(each["sizes"], each["batches"], UNTIMED_STEPS),
            "torch_encoder": each["answered"] / torch_timings.inference(each["sizes"], each["read"]),
        }
        for name, each in work.items()
    }


def _network(name: str, backbone: str, cases: dict[str, Case]) -> Any:
    if name == "joint":
        return tgcm_tf.JointPointer.from_backbone(backbone, seed=0)
    if name == "conditional":
        return tgcm_tf.ConditionalPointer.from_backbone(backbone, recipe="cpu", seed=0)
    return tgcm_tf.TGCM.from_corpus([p for case in cases.values() for p in case.corpus[-_TGCM_CORPUS:]], seed=0)


def _fitting(model: Any, case: Case) -> dict[str, Any]:
    """Times the first steps of an epoch over the whole corpus, after a new `compile`."""
    import keras

    from tgcm_tf.training.batches import training_batches

    size, ends = model.default_batch_size, []
    steps = UNTIMED_STEPS + -(-case.trained // size)
    watcher = keras.callbacks.LambdaCallback(on_train_batch_end=lambda batch, logs: ends.append(timings.clock()))
    model.compile()
    start = timings.clock()
    model.fit(case.corpus, steps_per_epoch=steps, seed=0, callbacks=[watcher], verbose=0)
    examples = [sentences for sentences in case.corpus if len(sentences) > 1]
    token_ids = [x["token_ids"] for x, _ in training_batches(examples, model.preprocessor, size, seed=0).take(steps)]
    trained = sum(map(len, token_ids[UNTIMED_STEPS:]))
    torch = {"sizes": _sizes(model), "batches": [_sequences(model, each) for each in token_ids], "trained": trained}
    return {"first_step": ends[0] - start, "fit": trained / (ends[-1] - ends[UNTIMED_STEPS - 1]), "torch": torch}


def _serving(export: Any, server: Any, paragraphs: timings.Paragraphs) -> dict[str, float]:
    tf = timings.quiet_tensorflow()

    def greedy(paragraphs: timings.Paragraphs) -> None:
        for request in windows(map(as_text, paragraphs), timings.REQUEST_ROWS):
            export.signatures["serving_default"](text=tf.constant(request))["order"].numpy()

    with tgcm_tf.serving.Client(server.address, server.name, timeout=600) as client:
        remote = _rate(lambda paragraphs: client.predict(paragraphs, beam=1), paragraphs)
    return {"saved_model": _rate(greedy, paragraphs), "grpc": remote}


def _rate(answer: Any, paragraphs: timings.Paragraphs) -> float:
    answer(paragraphs[:: timings.WARM_UP])
    return len(paragraphs) / timings.seconds(lambda: answer(paragraphs))


def _sizes(model: Any) -> dict[str, int]:
    if not isinstance(model, tgcm_tf.TGCM):
        return timings.bert_sizes(model.backbone)
    words = {"vocabulary_size": model.preprocessor.vocabulary_size, "word_width": model.word_width}
    return {**words, "width": model.settings.width}


def _sequences(model: Any, token_ids: Any) -> torch_timings.Batch:
    return timings.sequences(timings.unpadded(token_ids), isinstance(model, tgcm_tf.JointPointer))


if __name__ == "__main__":
    side, arguments, processor_time = pickle.load(sys.stdin.buffer)
    if processor_time:
        timings.clock = time.process_time
    with contextlib.redirect_stdout(sys.stderr):
        result = (keras_side if side == "keras" else torch_side)(*arguments)
    pickle.dump(result, sys.stdout.buffer)
