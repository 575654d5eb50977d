"""What a network supplies, and what users then do with it: order, score, insert and explain."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import starmap
from typing import TYPE_CHECKING, Any

import keras
import numpy as np
import tensorflow as tf

from tgcm_tf.corpus.paragraphs import check_insertion, check_order, check_paragraph, check_pins
from tgcm_tf.corpus.windows import windows
from tgcm_tf.decoding import Memory, State
from tgcm_tf.errors import InputError, check_known, check_whole_number
from tgcm_tf.models.inference import Inference, Row
from tgcm_tf.results import AIMS, DEFAULT_AIM, DEFAULT_BEAM, Insertion, Ordering, Score
from tgcm_tf.text.preprocessor import Features, Preprocessor
from tgcm_tf.training.examples import iterate_paragraphs, pad_orders

if TYPE_CHECKING:
    from tgcm_tf.report import Explanation

Pinned = tuple[Sequence[str], int | None, int | None]

_INFERENCE_BATCH = 64
_WINDOW = 512  # paragraphs read ahead and sorted by length


class Orderer(keras.Model):
    """The half of `OrderingModel` that answers.

    Attributes:
        preprocessor: Turns strings into the network's inputs.
        settings: The network's own dataclass, whose `width` is the size of its sentence vectors.
        temperature: The weight that divides the logits wherever a probability is reported or searched.
    """

    settings: Any

    def __init__(self, preprocessor: Preprocessor, inputs: Any, outputs: Any, **kwargs: Any) -> None:
        super().__init__(inputs=inputs, outputs=outputs, **kwargs)
        self.preprocessor = preprocessor
        self.temperature = self.add_weight((), "ones", "float32", trainable=False, autocast=False, name="temperature")

    # What a network supplies. `tgcm_tf.decoding.Decoder` describes the first three.

    def encode(self, features: Features) -> Memory:
        raise NotImplementedError

    def initial_state(self, memory: Memory) -> State:
        raise NotImplementedError

    def decode_step(
        self, memory: Memory, state: State, previous: tf.Tensor, placed: tf.Tensor
    ) -> tuple[tf.Tensor, State]:
        raise NotImplementedError

    def inspect(self, features: Features, memory: Memory, order: tf.Tensor) -> dict[str, tf.Tensor]:
        """What `explain` shows besides probabilities, along `order`. A network gives those of these that it has.

        `encoder_attention` and `conditional_attention` are `float[batch, n, heads, tokens]`, the second at the
        step that places each sentence. `gates` is `float[batch, steps, n]`. `topics`, `float[batch, n, topics]`,
        comes with `paragraph_topics`, `float[batch, topics]`, and a method `topic_names`.
        """
        return {}

    # What users call

    def order(
        self,
        sentences: Sequence[str],
        *,
        beam: int = DEFAULT_BEAM,
        aim: str = DEFAULT_AIM,
        top: int = 1,
        first: int | None = None,
        last: int | None = None,
    ) -> Ordering:
        """Puts one paragraph's sentences in order.

        Args:
            sentences: In any order.
            beam: The width of the search; 1 is greedy. It is raised to `top`.
            aim: What the orders found are ranked by: their `"probability"`, or the `"tau"` that each can expect.
            top: How many orders to find. All but the best are the result's `alternatives`.
            first, last: The input index of the sentence to pin at that end. Pins do not renormalise probabilities.
        """
        sentences = check_paragraph(sentences)
        check_pins(first, last, len(sentences))
        return next(self.order_many([sentences], beam=beam, aim=aim, top=top, first=first, last=last))

    def order_many(
        self,
        paragraphs: Iterable[Sequence[str]],
        *,
        beam: int = DEFAULT_BEAM,
        aim: str = DEFAULT_AIM,
        top: int = 1,
        first: int | None = None,
        last: int | None = None,
        batch_size: int | None = None,
    ) -> Iterator[Ordering]:
        """Orders any iterable of paragraphs lazily, batched by length, with results in the caller's order."""
        questions = ((sentences, first, last) for sentences in iterate_paragraphs(paragraphs))
        return self.order_pinned(questions, beam=beam, aim=aim, top=top, batch_size=batch_size)

    def order_pinned(
        self,
        questions: Iterable[Pinned],
        *,
        beam: int = DEFAULT_BEAM,
        aim: str = DEFAULT_AIM,
        top: int = 1,
        batch_size: int | None = None,
    ) -> Iterator[Ordering]:
        """The same for `(sentences, first, last)`, where each paragraph has pins of its own."""
        check_whole_number("beam", beam)
        check_known("aim", [aim], AIMS)
        check_whole_number("top", top)
        most = self._batch_size(batch_size)

        def answer(window: list[tuple[list[str], list[int]]]) -> Iterator[Ordering]:
            paragraphs, pins = [sentences for sentences, _ in window], [ends for _, ends in window]
            rows = self._inference.order(paragraphs, max(beam, top), aim, most, pins)
            return (_ordering(sentences, row, top) for sentences, row in zip(paragraphs, rows, strict=True))

        checked = starmap(_checked, enumerate(questions, 1))
        return (result for window in windows(checked, _WINDOW) for result in answer(window))

    def predict(
        self,
        x: Any,
        batch_size: int | None = None,
        verbose: Any = "auto",
        *,
        beam: int = DEFAULT_BEAM,
        aim: str = DEFAULT_AIM,
    ) -> np.ndarray:
        """The paragraphs' orders as `int32[paragraphs, n]`, padded with -1. It prints nothing."""
        return pad_orders([result.order for result in self.order_many(x, beam=beam, aim=aim, batch_size=batch_size)])

    def score(self, sentences: Sequence[str]) -> Score:
        """Judges the order in which the sentences are given."""
        return next(self.score_many([check_paragraph(sentences)]))

    def score_many(self, paragraphs: Iterable[Sequence[str]], *, batch_size: int | None = None) -> Iterator[Score]:
        """Scores any iterable of paragraphs, as `order_many` orders them."""
        most = self._batch_size(batch_size)
        return (
            Score.from_log_steps(sentences, row["log_steps"][0, : len(sentences)].tolist())
            for window in windows(iterate_paragraphs(paragraphs), _WINDOW)
            for sentences, row in zip(window, self._inference.score(window, most), strict=True)
        )

    def score_orders(self, sentences: Sequence[str], orders: Iterable[Iterable[int]]) -> list[Score]:
        """Judges several orders of one paragraph, which is encoded once. Each lists input indices, as `order` does."""
        sentences = check_paragraph(sentences)
        checked = [check_order(order, len(sentences)) for order in orders]
        logs = self._inference.score_orders(sentences, checked)["log_steps"].tolist() if checked else []
        return [Score.from_log_steps([sentences[i] for i in o], steps) for o, steps in zip(checked, logs, strict=True)]

    def insert(self, sentence: str, into: Sequence[str]) -> Insertion:
        """Finds the place for a sentence in a paragraph whose own order stays as it is."""
        sentences = check_insertion(sentence, into)
        new = len(sentences) - 1
        orders = [[*range(slot), new, *range(slot, new)] for slot in range(len(sentences))]
        log_probs = np.array([score.log_prob for score in self.score_orders(sentences, orders)])
        position = int(log_probs.argmax())
        probabilities = np.exp(log_probs - np.logaddexp.reduce(log_probs)).tolist()
        return Insertion(position, [sentences[index] for index in orders[position]], probabilities)

    def explain(
        self, sentences: Sequence[str], *, order: Iterable[int] | None = None, beam: int = DEFAULT_BEAM
    ) -> "Explanation":
        """What the model sees and chooses at each step of its own order, or of the `order` given."""
        from tgcm_tf.report import explain

        sentences = check_paragraph(sentences)
        order = self.order(sentences, beam=beam).order if order is None else check_order(order, len(sentences))
        return explain(self, sentences, order, self._inference.inspect(sentences, order))

    @cached_property
    def _inference(self) -> Inference:
        return Inference(self)

    @staticmethod
    def _batch_size(asked: int | None) -> int:
        size = _INFERENCE_BATCH if asked is None else asked
        check_whole_number("batch_size", size)
        return size


def _checked(number: int, question: Pinned) -> tuple[list[str], list[int]]:
    """The sentences, and the pins with -1 for free."""
    where = f"paragraph {number}"
    if not isinstance(question, tuple | list) or len(question) != 3:
        raise InputError(f"{where}: expected (sentences, first, last), with None for an end that is free.")
    sentences, first, last = check_paragraph(question[0], where), question[1], question[2]
    check_pins(first, last, len(sentences), where)
    return sentences, [-1 if pin is None else pin for pin in (first, last)]


def _ordering(sentences: list[str], row: Row, top: int) -> Ordering:
    found = zip(row["orders"][:top, : len(sentences)].tolist(), row["log_probs"][:top].tolist(), strict=True)
    best, *others = (Ordering.of(sentences, order, log_prob) for order, log_prob in found if log_prob != -np.inf)
    return Ordering(best.order, best.sentences, best.log_prob, others)
