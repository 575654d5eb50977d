"""The features from which a finding's confidence is computed: a model's odds, and the words that sentences share."""

import math
from collections import Counter
from itertools import chain
from typing import NamedTuple

from tgcm_tf.jobs.review.context import Context
from tgcm_tf.jobs.review.diagnosis import Diagnosis, Examiner
from tgcm_tf.jobs.review.passages import is_signpost
from tgcm_tf.jobs.words import key_words

Features = dict[str, float]

# The key words of a sentence alone. With fewer it is a remark, such as "That is all.", and with more it is a list.
_FEWEST_WORDS, _MOST_WORDS = 4, 30
_MOST_NEAR, _MOST_ELSEWHERE = 0.2, 0.5  # the shares of them that its neighbours, and its document, may have
_SCALE = 4.0  # log-odds beyond about this count for less and less


class Evidence(NamedTuple):
    """The features of a wrong order, and by its index those of each sentence that could be a stray."""

    order: Features
    strays: dict[int, Features]
    diagnosis: Diagnosis


def weigh_paragraph(sentences: list[str], context: Context, found: Diagnosis) -> Evidence:
    """Of two sentences, neither is taken for a stray."""
    count = len(sentences)
    shared = {"constant": 1.0, "log sentences": math.log(count / 4), "context": float(bool(context.before))}
    order = shared | _softened({"order": found.order})
    words = list(map(key_words, sentences))
    uses, strays = Counter(chain(*words)), {}
    for index, own in enumerate(words if found.foreign and count > 2 else ()):
        if not context.heading_covers(own):
            odds = {"foreign": found.foreign[index], "unplaced": found.unplaced[index]}
            inside, near, size = {word for word in own if uses[word] > 1}, own & context.words, max(len(own), 1)
            shares = {"words near": len(near) / size, "words anywhere": len(inside | near) / size}
            strays[index] = shared | _softened(odds) | shares
    return Evidence(order, strays, found)


def weigh_lone_sentence(sentence: str, context: Context, screen: Examiner, judge: Examiner) -> Features | None:
    """The features of a paragraph of one sentence, or None if it plainly belongs or the model cannot tell."""
    words = key_words(sentence)
    if not _FEWEST_WORDS <= len(words) <= _MOST_WORDS or is_signpost(sentence) or context.heading_covers(words):
        return None
    elsewhere = sum(context.counts[word] > 1 for word in words)
    if len(words & context.words) > _MOST_NEAR * len(words) or elsewhere > _MOST_ELSEWHERE * len(words):
        return None
    if _support(sentence, context, screen) > 0:
        return None
    return {"constant": 1.0, **_softened({"support": _support(sentence, context, judge)})}


def _support(sentence: str, context: Context, examiner: Examiner) -> float:
    """The log-odds that a sentence goes with the text on the side that suits it better."""
    return max(examiner.support(sentence, side) for side in context.sides)


def _softened(odds: Features) -> Features:
    return {name: _SCALE * math.asinh(value / _SCALE) for name, value in odds.items()}
