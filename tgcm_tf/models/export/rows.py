"""Batch handling inside a SavedModel: an invalid row gets an error status, and valid rows are grouped by size."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import tensorflow as tf

from tgcm_tf.core.paragraphs import MAX_BYTES, MAX_SENTENCES, pins_fit
from tgcm_tf.decoding.graphs import Outputs
from tgcm_tf.layers.encoder.packing import cut_runs
from tgcm_tf.models.export.prose import runs_on
from tgcm_tf.text.sentences import split_lines

FINE, EMPTY, PAST_LIMIT, INVALID, UNSPLIT = range(5)

# Rows run together if their counts of sentences fall under the same one of these, and they agree on having a long one.
_COUNTS = (8, 16, 32, 64, MAX_SENTENCES)
_LONG_SENTENCE = 400  # bytes
_GROUP_SENTENCES = 256


class Blank(NamedTuple):
    """An output's fill value for padding and for bad rows, and its shape after the batch. None stands for n."""

    value: float
    shape: Sequence[int | None] = ()


def answer_rows(
    answer: Callable[..., Outputs],
    blanks: dict[str, Blank],
    text: tf.Tensor,
    pins: tf.Tensor | None = None,
    allow_prose: bool = False,
) -> Outputs:
    """The outputs in `blanks` of `answer(text)` or `answer(text, pins)`, with `num_sentences` and `status`.

    Unless `allow_prose`, a row is refused if it has one line, and that holds several sentences. It would have only one
    order, and so a perfect score.
    """
    count, longest, status = _screen(text, allow_prose)
    if pins is not None:
        status = tf.where((status == FINE) & ~pins_fit(pins[:, 0], pins[:, 1], count), INVALID, status)
    count = tf.where(status == FINE, count, 0)
    rows, sizes = _groups(count, longest)
    starts, n = tf.cumsum(sizes, exclusive=True), tf.maximum(tf.reduce_max(count), 0)

    def run(group: tf.Tensor, outputs: Outputs) -> tuple[Any, ...]:
        chosen = rows[starts[group] : starts[group] + sizes[group]]
        answers = answer(*(tf.gather(given, chosen) for given in (text, pins) if given is not None))
        return group + 1, {name: _put(outputs[name], chosen, answers[name], blanks[name]) for name in blanks}

    start = {
        name: tf.fill([tf.size(text), *(n if size is None else size for size in shape)], value)
        for name, (value, shape) in blanks.items()
    }
    _, outputs = tf.while_loop(lambda group, _: group < tf.size(sizes), run, (0, start), parallel_iterations=1)
    return {**outputs, "num_sentences": count, "status": status}


def _screen(text: tf.Tensor, allow_prose: bool) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Each row's number of sentences, the bytes of its longest, and its status."""
    too_large = tf.strings.length(text) > MAX_BYTES
    text = tf.where(too_large, "", text)
    invalid = tf.not_equal(tf.strings.unicode_transcode(text, "UTF-8", "UTF-8", errors="replace"), text)
    text = tf.where(invalid, "", text)
    sentences = split_lines(text)
    count = tf.cast(sentences.row_lengths(), tf.int32)
    status = tf.where(count == 0, EMPTY, FINE)
    if not allow_prose:
        status = tf.where(runs_on(tf.where(count == 1, text, "")), UNSPLIT, status)
    status = tf.where(too_large | (count > MAX_SENTENCES), PAST_LIMIT, status)
    longest = tf.math.unsorted_segment_max(tf.strings.length(sentences.values), sentences.value_rowids(), tf.size(text))
    return count, longest, tf.where(invalid, INVALID, status)


def _groups(count: tf.Tensor, longest: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The rows that have sentences, group after group, and the groups' sizes."""
    by_count = tf.searchsorted(_COUNTS, count)
    size_class = 2 * by_count + tf.cast(longest > _LONG_SENTENCE, tf.int32)
    rows = tf.argsort(size_class * (MAX_SENTENCES + 1) + count)
    rows = rows[tf.gather(count, rows) > 0]
    most = _GROUP_SENTENCES // tf.gather(_COUNTS, tf.gather(by_count, rows))
    return rows, cut_runs(tf.gather(size_class, rows), most)[1]


def _put(whole: tf.Tensor, rows: tf.Tensor, values: tf.Tensor, blank: Blank) -> tf.Tensor:
    missing = tf.concat([[0], (tf.shape(whole) - tf.shape(values))[1:]], axis=0)
    padded = tf.pad(values, tf.stack([0 * missing, missing], axis=1), constant_values=blank.value)
    return tf.tensor_scatter_nd_update(whole, rows[:, None], padded)
