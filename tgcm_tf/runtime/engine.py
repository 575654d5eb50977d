"""The ONNX engine. Each paragraph runs alone, so 8-bit rounding cannot tie its answer to its neighbours."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from tgcm_tf.core.caller import stop_if_abandoned
from tgcm_tf.core.paragraphs import as_line
from tgcm_tf.core.search import Search
from tgcm_tf.ordering import Question, Row
from tgcm_tf.ordering.reading import Judge, Reading
from tgcm_tf.ordering.search import rank_by_expected_tau
from tgcm_tf.runtime.about import About
from tgcm_tf.runtime.pair_reader import of_judge, open_judge
from tgcm_tf.runtime.sessions import Sessions

_STEP_CANDIDATES = 2**15  # a wider step runs in parts, which bounds its memory
_RUNNING: set[int] = set()  # the threads that are at work on a paragraph, in any engine


class Encoded(NamedTuple):
    """A paragraph as the network read it, with its sentences in an order that depends on their text alone."""

    source: np.ndarray  # the caller's index of each of the network's sentences
    token_ids: np.ndarray
    shortened: bool
    outputs: dict[str, np.ndarray]
    reading: Reading

    def inward(self, indices: Sequence[int]) -> np.ndarray:
        """The caller's sentence numbers as the network's. -1 stays."""
        return np.append(np.argsort(self.source), -1)[list(indices)]


class OnnxEngine:
    """The `Engine` of an ONNX graph. One paragraph spreads over the cores, and several take a core each.

    Args:
        graph: The serialised encoder, with an `About` in its metadata.
        arrays: The weights that it names and does not hold.
        threads: How many cores to use.
        what: Its name in messages.

    Attributes:
        judges: The second opinions that each paragraph gets, in turn.
    """

    def __init__(self, graph: bytes, arrays: dict[str, np.ndarray], threads: int, what: str) -> None:
        self._threads = threads
        self.read_ahead = max(128, 16 * self._threads)
        self._encoder = Sessions(graph, {member: array for member, array in arrays.items() if not of_judge(member)})
        encoder = self._encoder.on(self._threads)
        self.about = About.from_metadata(encoder.get_modelmeta().custom_metadata_map, what)
        self.tokenizer = self.about.open_tokenizer()
        self.judges: list[Judge] = [open_judge(self.about.judge, arrays)] if self.about.judge else []
        self._step = Sessions(self.about.step, {})
        self._outputs = [each.name for each in encoder.get_outputs()]
        self._tables = [each.name for each in self._step.on(1).get_inputs() if each.name in self._outputs]

    def search(self, questions: Sequence[Question], search: Search, batch_size: int | None) -> list[Row]:
        def answer(encoded: Encoded, index: int) -> Row:
            return self._search(encoded, search, questions[index].first, questions[index].last)

        return self.each([question.sentences for question in questions], answer)

    def assess(
        self, paragraphs: Sequence[list[str]], targets: Sequence[list[int]], search: Search, batch_size: int | None
    ) -> list[Row]:
        def answer(encoded: Encoded, index: int) -> Row:
            target = encoded.inward(targets[index])
            return {"logits": encoded.reading.logits([target])[0][:, target], **self._search(encoded, search)}

        return self.each(paragraphs, answer)

    def score(self, paragraphs: Sequence[list[str]], batch_size: int | None) -> list[Row]:
        return self.each(paragraphs, lambda encoded, _: self._log_steps(encoded, [range(len(encoded.source))]))

    def score_orders(self, sentences: list[str], orders: list[list[int]]) -> Row:
        return self.each([sentences], lambda encoded, _: self._log_steps(encoded, orders))[0]

    def inspect(self, sentences: list[str], order: list[int]) -> Row:
        def answer(encoded: Encoded, _: int) -> Row:
            as_given = encoded.inward(range(len(order)))
            logs = encoded.reading.log_chances([encoded.inward(order)])[0][:, as_given]
            return {
                "token_ids": encoded.token_ids[as_given],
                "encoder_attention": encoded.outputs["encoder_attention"][as_given],
                "probabilities": np.exp(logs),
                "log_prob": logs[range(len(order)), order].sum(),
            }

        return self.each([sentences], answer)[0]

    def each(self, paragraphs: Sequence[list[str]], answer: Callable[[Encoded, int], Row]) -> list[Row]:
        """Encodes each paragraph, and makes its row by `answer(encoded, its index)`."""
        side_by_side = 1 < self._threads <= len(paragraphs)

        def run(index: int) -> Row:
            _RUNNING.add(threading.get_ident())
            try:
                encoded = self._encode(paragraphs[index], 1 if side_by_side or len(_RUNNING) > 1 else self._threads)
                return {**answer(encoded, index), "shortened": encoded.shortened}
            finally:
                _RUNNING.discard(threading.get_ident())

        if not side_by_side:
            return [run(index) for index in range(len(paragraphs))]
        longest_first = sorted(range(len(paragraphs)), key=lambda index: -sum(map(len, paragraphs[index])))
        with ThreadPoolExecutor(self._threads) as pool:
            rows = dict(zip(longest_first, pool.map(run, longest_first), strict=True))
        return [rows[index] for index in range(len(paragraphs))]

    def _encode(self, sentences: list[str], threads: int) -> Encoded:
        token_ids, shortened = self.tokenizer.read(sentences)
        # The network ignores input order up to rounding and ties. After this sort those cannot show it either.
        source = np.array(sorted(range(len(sentences)), key=lambda i: (token_ids[i].tobytes(), as_line(sentences[i]))))
        token_ids = token_ids[source]
        outputs = dict(zip(self._outputs, self._encoder.on(threads).run(None, {"token_ids": token_ids}), strict=True))
        step, tables = self._step.on(1), {name: outputs[name] for name in self._tables}
        most = _STEP_CANDIDATES // len(sentences)

        def score(previous: np.ndarray, placed: np.ndarray) -> np.ndarray:
            stop_if_abandoned()
            parts = (slice(start, start + most) for start in range(0, len(placed), most))
            feeds = ({**tables, "previous": previous[part], "placed": placed[part]} for part in parts)
            return np.concatenate([step.run(None, feed)[0] for feed in feeds])

        # `ahead` is the log-probability that the column's sentence comes before the row's.
        reading = Reading(
            score, self.about.temperature, outputs["ahead"].T - outputs["ahead"], outputs.get("belonging")
        )
        for judge in self.judges:
            reading = judge.reconsider([sentences[index] for index in source], reading, threads)
        return Encoded(source, token_ids, shortened, outputs, reading)

    def _search(self, encoded: Encoded, search: Search, first: int = -1, last: int = -1) -> Row:
        count, pins = len(encoded.source), encoded.inward([first, last])
        orders, log_probs = encoded.reading.search(search.width(count), *pins)
        if search.aim == "tau":
            orders, log_probs = rank_by_expected_tau(orders, log_probs)
        return {"orders": encoded.source[orders[: search.top]], "log_probs": log_probs[: search.top]}

    def _log_steps(self, encoded: Encoded, orders: Sequence[Sequence[int]]) -> Row:
        row = {"log_steps": encoded.reading.log_steps(list(map(encoded.inward, orders)))}
        if (belonging := encoded.reading.belonging) is not None:
            row["belonging"] = belonging[np.argsort(encoded.source)]
        return row
