"""The measurements of tools/benchmark.py. Each runs in a process of its own, and imports only what it times."""

import os
import resource
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

Tokens = list[list[list[int]]]  # by paragraph and sentence

CORES = len(os.sched_getaffinity(0))
REQUEST_ROWS = 32
_WARM_UP = 6  # every sixth paragraph
_MATRIX = 2048
_TORCH_BATCH_TOKENS = (512, 1024, 2048, 4096)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _on_threads(work: Callable[[Any], object], items: Iterable[Any], callers: int) -> None:
    with ThreadPoolExecutor(callers) as threads:
        list(threads.map(work, items))


def _tensorflow() -> Any:
    from tgcm_tf.cli.console import import_tensorflow_quietly

    import_tensorflow_quietly()
    import tensorflow as tf
    import tensorflow_text  # noqa: F401 (registers the ops that the export uses)

    return tf


def prepare(source: str, export: str, texts: list[str]) -> tuple[Tokens, dict[str, int], bool, float]:
    """Exports a model. Returns the tokens, the BERT's sizes, whether it reads jointly, and the search's seconds."""
    tf = _tensorflow()
    import tgcm_tf
    from tgcm_tf.decoding import search
    from tgcm_tf.results import DEFAULT_BEAM

    model = tgcm_tf.load(source)
    if not hasattr(model, "backbone"):
        raise tgcm_tf.InputError("The comparison is of BERTs, so it needs a conditional or a joint pointer.")
    model.export(export)
    padded = model.preprocessor(texts)["token_ids"].numpy()
    tokens = [[ids[ids > 0].tolist() for ids in paragraph if ids.any()] for paragraph in padded]
    sizes = {name: getattr(model.backbone, name) for name in ("vocabulary_size", "depth", "heads", "width", "hidden")}

    # Unsorted batches, so this is an upper bound on the export's search.
    memories = [model.encode(model.preprocessor(rows)) for rows in _requests(texts)]
    searching = tf.function(lambda memory: search(model, memory, DEFAULT_BEAM), reduce_retracing=True, autograph=False)
    spent = seconds(lambda: [searching(memory) for memory in memories], repeats=5)
    return tokens, sizes, isinstance(model, tgcm_tf.JointPointer), spent


def _requests(texts: list[str]) -> list[list[str]]:
    return [texts[start : start + REQUEST_ROWS] for start in range(0, len(texts), REQUEST_ROWS)]


def _ordering(export: str) -> Callable[[list[str]], object]:
    tf = _tensorflow()
    loaded = tf.saved_model.load(export)

    def order(rows: list[str]) -> object:
        free = tf.fill([len(rows)], -1)
        return loaded.signatures["beam_search"](text=tf.constant(rows), first=free, last=free)["order"].numpy()

    return order


def throughput(export: str, texts: list[str], callers: int) -> float:
    """The seconds from strings to orders, in requests that come in the file's order. Callers share out the cores."""
    _tensorflow().config.threading.set_intra_op_parallelism_threads(CORES // callers)
    order = _ordering(export)
    _on_threads(order, _requests(texts[::_WARM_UP]), callers)
    return seconds(lambda: _on_threads(order, _requests(texts), callers))


def latency(export: str, text: str) -> tuple[float, float]:
    """The seconds for one paragraph alone, and the process's peak memory in bytes."""
    order = _ordering(export)
    order([text])
    return seconds(lambda: order([text]), repeats=9), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def matrix_rate() -> float:
    """The floating-point operations a second of a large product, at its best."""
    tf = _tensorflow()
    matrix = tf.random.normal([_MATRIX, _MATRIX])
    return 2 * _MATRIX**3 / min(seconds(lambda: tf.matmul(matrix, matrix)) for _ in range(20))


def torch_encoder(sizes: dict[str, int], sequences: Sequence[Sequence[list[int]]], callers: int) -> float:
    """The seconds that Hugging Face's BERT takes for `(ids, positions)`, sorted by length, at its best batch size."""
    import torch
    from transformers import BertConfig, BertModel

    torch.set_num_threads(CORES // callers)
    shape = sizes["vocabulary_size"], sizes["width"], sizes["depth"], sizes["heads"], sizes["hidden"]
    names = "vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size"
    bert = BertModel(BertConfig(**dict(zip(names, shape, strict=True))), add_pooling_layer=False).eval()
    ordered = sorted(sequences, key=lambda sequence: -len(sequence[0]))

    def encode(batch: Sequence[Sequence[list[int]]]) -> None:
        columns = ([torch.tensor(values) for values in column] for column in zip(*batch, strict=True))
        ids, positions = (torch.nn.utils.rnn.pad_sequence(column, batch_first=True) for column in columns)
        with torch.inference_mode():
            bert(input_ids=ids, position_ids=positions, attention_mask=ids > 0, token_type_ids=torch.zeros_like(ids))

    def timed(sequences: Sequence[Sequence[list[int]]], batch_tokens: int) -> float:
        batches, start = [], 0
        while start < len(sequences):
            batches.append(sequences[start : (start := start + max(1, batch_tokens // len(sequences[start][0])))])
        return seconds(lambda: _on_threads(encode, batches, callers))

    timed(ordered[::20], _TORCH_BATCH_TOKENS[0])
    return timed(ordered, min(_TORCH_BATCH_TOKENS, key=lambda size: timed(ordered[::_WARM_UP], size)))
