"""Reasons for an answer. Each is one of the model's probabilities, or words that two sentences share."""

from itertools import pairwise

import numpy as np

from tgcm_tf.core.results import Ordering
from tgcm_tf.corpus import Record
from tgcm_tf.jobs.words import shared_words

ORDERS = 120  # that the reasons rest on: all those of five sentences

_LINKS = 3
_STRONG = 0.5
_NEGLIGIBLE = 0.02  # of the probability, on orders that the search did not find


class Spread:
    """The probability distribution over the orders that a search found.

    Args:
        found: The best order, with the others as its alternatives.
        mass: The probability of all orders that keep the search's pins, or a bound above it. None if it found them all.

    Attributes:
        mass: What the probabilities were divided by.
        unseen: The share that is left for orders that were not found. Each figure may be too low by that much.
        log_probs: Those of the orders, before scaling.
        best: The probability of the best order.
        places: `float[n, n]`, that the column's sentence is at the row's place.
        links: `float[n, n]`, that the column's sentence comes straight after the row's.
    """

    def __init__(self, found: Ordering, mass: float | None = 1.0) -> None:
        logs = np.array([each.log_prob for each in (found, *found.alternatives)])
        total, count = max(np.logaddexp.reduce(logs), np.log(mass) if mass else -np.inf), len(found.order)
        self.mass, shares = float(np.exp(total)), np.exp(logs - total)
        self.unseen = 1 - float(shares.sum())
        self.log_probs = {tuple(each.order): each.log_prob for each in (found, *found.alternatives)}
        self.best = min(float(shares[0]), 1.0)
        self.places, self.links = np.zeros((2, count, count))
        for each, share in zip((found, *found.alternatives), shares, strict=True):
            self.places[range(count), each.order] += share
            self.links[each.order[:-1], each.order[1:]] += share

    def percent(self, share: float) -> str:
        """One of its figures, as a range if the orders that were not found could change it."""
        return percent(share) if self.unseen < _NEGLIGIBLE else f"{share:.0%} to {min(share + self.unseen, 0.99):.0%}"


def percent(probability: float) -> str:
    """Formats a probability as a percentage, never as 0% or 100%."""
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def order_reasons(record: Record, order: list[int], spread: Spread) -> list[str]:
    """The likeliest opener, and those of this order's links that are likelier than not, or else its strongest."""
    labels, start = record.labels, int(record.first is not None)
    opener, what = (
        int(spread.places[start].argmax()),
        f"after {labels[order[0]] or 'the opening'}" if start else "opener",
    )
    reasons = [f"{labels[opener]} is the likeliest {what} ({spread.percent(spread.places[start, opener])})."]
    if opener != order[start]:
        own = spread.percent(spread.places[start, order[start]])
        reasons[0] = f"{reasons[0][:-1]}, but the answer has {labels[order[start]]} there ({own})."
    links = sorted(pairwise(order[start:]), key=lambda link: -spread.links[link])[:_LINKS]
    strong = [link for link in links if spread.links[link] > _STRONG] or links[:1]
    for before, after in sorted(strong, key=lambda link: order.index(link[0])):
        words = shared_words(record.sentences[before], record.sentences[after])
        both = f" Both have {_quoted(words)}." if words else ""
        chance = spread.percent(spread.links[before, after])
        reasons.append(f"{labels[after]} comes straight after {labels[before]} ({chance}).{both}")
    return reasons


def odd_reasons(record: Record, odd: int, chances: list[float]) -> list[str]:
    """The two likeliest odd ones, and what the one that was chosen shares with the others."""
    likeliest = [f"{record.labels[index]} ({percent(chances[index])})" for index in np.argsort(chances)[:-3:-1]]
    label, others = record.labels[odd], " ".join(record.sentences[:odd] + record.sentences[odd + 1 :])
    words = shared_words(record.sentences[odd], others)
    return [
        f"The likeliest not to belong are {' and '.join(likeliest)}.",
        f"{label} shares {_quoted(words) if words else 'no key word'} with the others.",
    ]


def insert_reasons(labels: list[str], chances: list[float], sentences: list[str], position: int) -> list[str]:
    """The two likeliest slots, and the words that the sentence at `position` shares with its neighbours."""
    likeliest = [f"{labels[index]} ({percent(chances[index])})" for index in np.argsort(chances)[:-3:-1]]
    reasons = [f"The likeliest slots are {' and '.join(likeliest)}."]
    for side, index in ("before", position - 1), ("after", position + 1):
        if 0 <= index < len(sentences) and (words := shared_words(sentences[position], sentences[index])):
            reasons.append(f"It shares {_quoted(words)} with the sentence {side} it.")
    return reasons


def _quoted(words: list[str]) -> str:
    *others, last = (f'"{word}"' for word in words)
    return f"{', '.join(others)} and {last}" if others else last
