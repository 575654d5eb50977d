"""Converting an engine's arrays into result objects."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tgcm_tf.core.flow import log_belongs
from tgcm_tf.core.results import Insertion, Ordering, Score
from tgcm_tf.core.tokens import PADDING_ID
from tgcm_tf.errors import ModelError
from tgcm_tf.ordering.engine import Row
from tgcm_tf.report import Explanation, Step, Topic

_MOST_TOPICS = 3


def check_finite(row: Row) -> None:
    """Refuses scores that are not finite, on which search would not give a valid order."""
    # Only the best of `log_probs` must be finite, since the rest may just fill the beam.
    others = (row[name] for name in ("log_steps", "log_prob", "paragraph_vector") if name in row)
    scores = row["log_probs"][0] if "log_probs" in row else next(others)
    if not np.isfinite(scores).all():
        raise ModelError("The model's scores are not finite, so its training has diverged. Try a lower learning_rate.")


def as_ordering(sentences: list[str], row: Row, top: int) -> Ordering:
    """The best order of a search, with up to `top` in all."""
    found = zip(row["orders"][:top, : len(sentences)].tolist(), row["log_probs"][:top].tolist(), strict=True)
    best, *others = (Ordering.of(sentences, order, log_prob) for order, log_prob in found if log_prob != -np.inf)
    return Ordering(best.order, best.sentences, best.log_prob, others)


def as_scores(sentences: list[str], orders: Sequence[list[int]], row: Row) -> list[Score]:
    """The score of each of a row's orders."""
    return [
        Score.from_log_steps(
            [sentences[index] for index in order],
            logs[: len(order)].tolist(),
            row["belonging"][order].tolist() if "belonging" in row else None,
            float(row["flows"][number]) if "flows" in row else None,
        )
        for number, (order, logs) in enumerate(zip(orders, row["log_steps"], strict=True))
    ]


def as_insertion(slots: list[Score]) -> Insertion:
    """The best of the paragraphs that a sentence makes in each slot."""
    log_probs = np.array([score.log_prob for score in slots])
    position = int(log_probs.argmax())
    return Insertion(position, slots[position].sentences, softmax(log_probs))


def odd_chances(row: Row, count: int) -> list[float]:
    """Each sentence's probability of being the stray, given that there is one."""
    if "belonging" not in row:
        raise ModelError(
            "This model was not trained to tell which sentences belong. "
            "Use a preset, or train a joint pointer with strays=0.4."
        )
    return softmax(log_belongs(-row["belonging"][:count].astype(float), np))


def softmax(logs: Sequence[float] | np.ndarray) -> list[float]:
    """Log-probabilities as probabilities that sum to 1."""
    return np.exp(logs - np.logaddexp.reduce(logs)).tolist()


def as_explanation(model: Any, sentences: list[str], order: list[int], seen: Row) -> Explanation:
    """Builds the explanation from `seen`, the arrays that the engine's `inspect` gave for one paragraph."""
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
    """The topics above an even share. A text with no word that the LDA knows has none."""
    numbers = np.argsort(-shares, kind="stable")[:_MOST_TOPICS].tolist()
    return [Topic(n, float(shares[n]), words(n)) for n in numbers if shares[n] * len(shares) > 1.0001]
