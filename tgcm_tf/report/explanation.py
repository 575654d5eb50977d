"""A model's order, step by step."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tgcm_tf.files import StrPath, write_text
from tgcm_tf.models.orderer import Orderer
from tgcm_tf.report.page import render_fragment, render_page
from tgcm_tf.text.preprocessor import PADDING_ID

_MOST_TOPICS = 3


class Topic(NamedTuple):
    """An LDA topic: its number, its share of a text, and its likeliest words."""

    number: int
    share: float
    words: list[str]


@dataclass(frozen=True)
class Step:
    """The placing of one sentence. What the network lacks is empty.

    Attributes:
        pick: The sentence's input index.
        probabilities: By input index, each sentence's probability at this step; 0 for those already placed.
        tokens: The sentence as the model reads it.
        encoder_attention: `[heads][tokens]`, the weights that make the sentence's own vector.
        conditional_attention: `[heads][tokens]`, the weights with which this step rereads it.
        gates: By input index, the share of the conditional vector in each candidate (Eq. 9).
        topics: The sentence's strongest topics.
    """

    pick: int
    probabilities: list[float]
    tokens: list[str]
    encoder_attention: list[list[float]]
    conditional_attention: list[list[float]]
    gates: list[float]
    topics: list[Topic]


@dataclass(frozen=True)
class Explanation:
    """What a model saw and chose in one paragraph. A notebook draws it.

    Attributes:
        network: The model's name.
        sentences: The caller's own strings, in the caller's order.
        log_prob: The logarithm of the probability of the whole order.
        steps: One for each position.
        topics: The paragraph's strongest topics.
    """

    network: str
    sentences: list[str]
    log_prob: float
    steps: list[Step] = field(repr=False)
    topics: list[Topic] = field(repr=False)

    @property
    def order(self) -> list[int]:
        """`order[k]` is the input index of the sentence placed k-th."""
        return [step.pick for step in self.steps]

    def html(self) -> str:
        """A whole page, with no scripts and no links to other files."""
        return render_page([self])

    def save(self, path: StrPath) -> Path:
        """Writes that page, and returns its path."""
        write_text(path, self.html())
        return Path(path)

    def _repr_html_(self) -> str:
        return render_fragment([self])


def explain(model: Orderer, sentences: list[str], order: list[int], seen: dict[str, Any]) -> Explanation:
    """Puts names to `seen`, one paragraph's arrays from `Orderer.inspect` with those of `inspect_text`."""
    steps = []
    for position, pick in enumerate(order):
        ids = seen["token_ids"][pick]
        tokens = model.preprocessor.token_names(ids[ids != PADDING_ID].tolist())
        encoder = _heads(seen.get("encoder_attention"), pick, len(tokens))
        conditional = _heads(seen.get("conditional_attention"), pick, len(tokens))
        gates = seen["gates"][position].tolist() if "gates" in seen else []
        topics = _strongest(seen["topics"][pick], model.topic_names) if "topics" in seen else []
        steps.append(Step(pick, seen["probabilities"][position].tolist(), tokens, encoder, conditional, gates, topics))
    topics = _strongest(seen["paragraph_topics"], model.topic_names) if "topics" in seen else []
    return Explanation(model.name, sentences, float(seen["log_prob"]), steps, topics)


def _heads(weights: np.ndarray | None, sentence: int, tokens: int) -> list[list[float]]:
    return [] if weights is None else weights[sentence, :, :tokens].tolist()


def _strongest(shares: np.ndarray, words: Callable[[int], list[str]]) -> list[Topic]:
    """Those above an even share. A text with no word that the LDA knows has none."""
    numbers = np.argsort(-shares, kind="stable")[:_MOST_TOPICS].tolist()
    return [Topic(n, float(shares[n]), words(n)) for n in numbers if shares[n] * len(shares) > 1.0001]
