"""The measurements of engines.py. Each runs in a process of its own, and imports only what it times."""

import os
import resource
import statistics
import time
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import tgcm_tf
from tgcm_tf.cli.console import import_tensorflow_quietly
from tgcm_tf.core.paragraphs import as_text

Paragraphs = list[list[str]]
Tokens = list[list[list[int]]]  # by paragraph and sentence

CORES = len(os.sched_getaffinity(0))
REQUEST_ROWS = 32
WARM_UP = 6  # every sixth paragraph
clock = time.perf_counter  # a benchmark may put processor time in its place


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return statistics.median(times)


def on_threads(work: Callable[[Any], object], items: Iterable[Any], callers: int) -> None:
    with ThreadPoolExecutor(callers) as threads:
        list(threads.map(work, items))


def quiet_tensorflow() -> Any:
    import_tensorflow_quietly()
    import tensorflow as tf
    import tensorflow_text  # noqa: F401 (registers the ops that the export uses)

    return tf


def prepare(source: str, export: str | None, paragraphs: Paragraphs) -> tuple[Tokens, dict[str, int], bool]:
    """Exports a model if asked. Returns the tokens, the BERT's sizes, and whether it reads a paragraph jointly."""
    quiet_tensorflow()
    model = tgcm_tf.load(source, engine="keras")
    if not hasattr(model, "backbone"):
        raise tgcm_tf.InputError("The comparison is of BERTs, so it needs a conditional or a joint pointer.")
    if export:
        model.export(export)
    tokens = unpadded(model.preprocessor(list(map(as_text, paragraphs)))["token_ids"])
    return tokens, bert_sizes(model.backbone), isinstance(model, tgcm_tf.JointPointer)


def unpadded(token_ids: Any) -> Tokens:
    """The ids of `int32[paragraphs, sentences, tokens]`."""
    return [[ids[ids > 0].tolist() for ids in paragraph if ids.any()] for paragraph in token_ids.numpy()]


def bert_sizes(bert: Any) -> dict[str, int]:
    return {name: getattr(bert, name) for name in ("vocabulary_size", "depth", "heads", "width", "hidden", "shared")}


def sequence(sentences: list[list[int]]) -> tuple[list[int], list[int]]:
    """The ids end to end, with positions that restart in each sentence."""
    return list(chain(*sentences)), [position for ids in sentences for position in range(len(ids))]


def sequences(tokens: Tokens, joint: bool) -> list[tuple[list[int], list[int]]]:
    """What an encoder reads of the paragraphs: each whole if it is `joint`, or else each sentence."""
    return [sequence(p) for p in tokens] if joint else [sequence([ids]) for p in tokens for ids in p]


def _ordering(engine: str, source: str, threads: int) -> Callable[[Paragraphs], object]:
    """What takes paragraphs from strings to orders, with a beam of 8 and this many threads for each call."""
    if engine == "onnx":
        from tgcm_tf.onnx_engine import pair_reader

        os.environ["TGCM_THREADS"] = str(threads)
        pair_reader.CACHE_SIZE = 0  # or a judge would not read again what it was warmed on
    else:
        tf = quiet_tensorflow()
        tf.config.threading.set_intra_op_parallelism_threads(threads)
    if engine != "saved-model":
        return tgcm_tf.load(source, engine=engine).predict
    export = tf.saved_model.load(source)

    def order(paragraphs: Paragraphs) -> None:
        for start in range(0, len(paragraphs), REQUEST_ROWS):
            text = tf.constant(list(map(as_text, paragraphs[start : start + REQUEST_ROWS])))
            free = tf.fill([len(text)], -1)
            export.signatures["beam_search"](text=text, first=free, last=free)["order"].numpy()

    return order


def throughput(engine: str, source: str, paragraphs: Paragraphs, callers: int) -> float:
    """The seconds for all the paragraphs, once warm. Callers share out the paragraphs and the cores."""
    order = _ordering(engine, source, CORES // callers)

    def in_shares(paragraphs: Paragraphs) -> None:
        on_threads(order, [paragraphs[caller::callers] for caller in range(callers)], callers)

    in_shares(paragraphs[::WARM_UP])
    return seconds(lambda: in_shares(paragraphs))


def latency(engine: str, source: str, sentences: list[str]) -> tuple[float, float]:
    """The seconds for one paragraph alone, and the process's peak memory in bytes."""
    warnings.simplefilter("ignore", tgcm_tf.TgcmWarning)  # that a long paragraph's sentences are shortened
    order = _ordering(engine, source, CORES)
    order([sentences])
    return seconds(lambda: order([sentences]), repeats=9), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
