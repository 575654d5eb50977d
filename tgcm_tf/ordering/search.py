"""Search over one paragraph's orders in NumPy. On the same scores it finds what `decoding.search` does."""

from collections.abc import Callable

import numpy as np

# From `previous`, `int[hypotheses]` with -1 before the first pick, and `placed`, `bool[hypotheses, n]`, to each
# sentence's score as the next one, `float[hypotheses, n]`.
Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]

RULED_OUT = np.float32(-1e9)


def log_softmax(logits: np.ndarray) -> np.ndarray:
    """Log-probabilities along the last axis."""
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def beam_search(
    score: Scorer, count: int, beam: int, temperature: float = 1.0, first: int = -1, last: int = -1
) -> tuple[np.ndarray, np.ndarray]:
    """The orders found, `int[hypotheses, count]` with the best first, and their log-probabilities.

    `first` and `last` pin a sentence to that end, or are -1.

    >>> by_index = lambda previous, placed: np.zeros(placed.shape, "float32") + [0, 2, 1]
    >>> beam_search(by_index, 3, beam=2, first=0)[0].tolist()
    [[0, 1, 2], [0, 2, 1]]
    """
    orders, log_probs = np.full((1, count), -1), np.zeros(1, np.float32)
    placed, sentences = np.zeros((1, count), bool), np.arange(count)
    for step in range(count):
        logits = np.where(placed, RULED_OUT, score(orders[:, max(step - 1, 0)], placed))
        totals = log_probs[:, None] + log_softmax(logits / temperature)
        allowed = ~placed & ((sentences != last) | (step + 1 == count))
        if step == 0 and first >= 0:
            allowed &= sentences == first
        parents, picks = np.nonzero(allowed)
        best = np.argsort(-totals[allowed], kind="stable")[:beam]
        parents, picks = parents[best], picks[best]
        orders, placed, log_probs = (
            orders[parents],
            placed[parents] | (sentences == picks[:, None]),
            totals[parents, picks],
        )
        orders[:, step] = picks
    return orders, log_probs


def follow(score: Scorer, order: np.ndarray) -> np.ndarray:
    """The uncalibrated logits, `float[steps, n]`, along an order."""
    placed = np.argsort(order) < np.arange(len(order))[:, None]
    return np.where(placed, RULED_OUT, score(np.concatenate([[-1], order[:-1]]), placed))


def rank_by_expected_tau(orders: np.ndarray, log_probs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sorts what `beam_search` returns by each order's mean tau against all of them, weighted by probability."""
    places = np.argsort(orders)
    signs = np.sign(places[:, :, None] - places[:, None]).reshape(len(orders), -1).astype(np.float32)
    mean = np.exp(log_softmax(log_probs)) @ signs
    # Counted from the likeliest order's, so that the pairs on which all agree add no rounding error.
    ranks = np.argsort(-((signs - signs[0]) * mean).sum(axis=1), kind="stable")
    return orders[ranks], log_probs[ranks]
