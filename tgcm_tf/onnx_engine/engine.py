"""The ONNX engine. Each paragraph runs alone, so int8 quantization cannot tie its answer to its neighbours."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from tgcm_tf.core.flow import USUAL_SHARE, flow
from tgcm_tf.core.paragraphs import as_line
from tgcm_tf.core.search import Search
from tgcm_tf.core.tokens import content_keys
from tgcm_tf.errors import ModelError
from tgcm_tf.onnx_engine.about import JUDGE, PARTNER
from tgcm_tf.onnx_engine.pair_reader import open_judge
from tgcm_tf.onnx_engine.pointer import Pointer
from tgcm_tf.ordering import Question, Row
from tgcm_tf.ordering.judges.partner import MixingWeights, PartnerJudge
from tgcm_tf.ordering.reading import Judge, Reading
from tgcm_tf.ordering.search import rank_by_expected_tau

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
        stray_share: That of its training, for a graph that is too old to say.

    Attributes:
        judges: The second opinions that each paragraph gets, in turn.
    """

    def __init__(
        self, graph: bytes, arrays: dict[str, np.ndarray], threads: int, what: str, stray_share: float = USUAL_SHARE
    ) -> None:
        self._threads = threads
        self.read_ahead = max(128, 16 * self._threads)
        self._pointer = Pointer(graph, _of_part(arrays, None), threads, what)
        self.about, self.tokenizer = self._pointer.about, self._pointer.tokenizer
        self.stray_share = self.about.stray_share or stray_share
        self.judges: list[Judge] = []
        if self.about.judge:
            self.judges.append(open_judge(self.about.judge, arrays))
        if partner := self.about.partner:
            pointer = Pointer(partner.graph, _of_part(arrays, PARTNER), 1, what)
            self.judges.append(PartnerJudge(pointer, MixingWeights(**partner.weights)))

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

    def embed(self, paragraphs: Sequence[list[str]], batch_size: int | None) -> list[Row]:
        raise ModelError('An ONNX graph gives no vectors. To embed, use tgcm_tf.load(engine="keras").')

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
        keys = content_keys(token_ids, np)  # after this sort, no answer can show the order of the input
        source = np.array(sorted(range(len(sentences)), key=lambda index: (keys[index], as_line(sentences[index]))))
        token_ids = token_ids[source]
        outputs, reading = self._pointer.encode(token_ids, threads)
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
            log_probs = row["log_steps"].sum(axis=1, dtype=float)
            row["flows"] = flow(log_probs, belonging.astype(float), np.ones(len(belonging)), self.stray_share, np)
        return row


def _of_part(arrays: dict[str, np.ndarray], part: str | None) -> dict[str, np.ndarray]:
    """The arrays of a model's judge or partner, or with None, those of its own pointer."""
    owners = {member: member.split("/")[1] for member in arrays}
    return {m: arrays[m] for m, owner in owners.items() if (owner if owner in (JUDGE, PARTNER) else None) == part}
