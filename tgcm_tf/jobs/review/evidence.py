"""The features from which a finding's confidence is computed: two models' odds, and the words that sentences share."""

import math
from typing import NamedTuple

from tgcm_tf.jobs.review.context import Context
from tgcm_tf.jobs.review.diagnosis import Diagnosis, Examiner
from tgcm_tf.jobs.words import key_words

_FEWEST_WORDS = 4  # key words of a sentence alone. With fewer it is a remark, such as "That is all."
_MOST_NEAR, _MOST_ELSEWHERE = 0.2, 0.5  # the shares of them that its neighbours, and its document, may have
_SCALE = 4.0  # log-odds beyond about this count for less and less


class Evidence(NamedTuple):
    """A suspect paragraph's features. `stray` is the index of its likeliest stray, if it can have one."""

    features: dict[str, float]
    stray: int | None
    diagnosis: Diagnosis


def weigh_paragraph(
    sentences: list[str], context: Context, screened: Diagnosis, screen: Examiner, judge: Examiner
) -> Evidence:
    """The judge reads the paragraph, and the screen reads it again with its surroundings."""
    found = screened if judge is screen else judge.diagnose(sentences)
    in_context = screen.diagnose(sentences, context.before[-1]) if context.before else screened
    odds = {"shuffled": found.shuffled, "moved": found.moved, "order in context": in_context.order}
    features = {"constant": 1.0, "log sentences": math.log(len(sentences) / 4), "two": float(len(sentences) == 2)}
    stray = None
    if found.foreign and len(sentences) > 2:
        index = max(range(len(sentences)), key=found.strays.__getitem__)
        odds |= {"foreign": found.foreign[index], "unplaced": found.unplaced[index]}
        features |= _sentence_features(sentences[index], context, screen)
        others = key_words(" ".join(sentences[:index] + sentences[index + 1 :]))
        features |= {"words in paragraph": _share(sentences[index], others), "last": float(index == len(sentences) - 1)}
        stray = None if context.heading_covers(sentences[index]) else index
    return Evidence(features | {name: _softened(value) for name, value in odds.items()}, stray, found)


def weigh_lone_sentence(sentence: str, context: Context, screen: Examiner, judge: Examiner) -> dict[str, float] | None:
    """The features of a paragraph of one sentence, or None if it plainly belongs or the model cannot tell."""
    words = key_words(sentence)
    if len(words) < _FEWEST_WORDS or context.heading_covers(sentence) or _share(sentence, context.words) > _MOST_NEAR:
        return None
    if sum(context.counts[word] > 1 for word in words) > _MOST_ELSEWHERE * len(words):
        return None
    if (support := _support(sentence, context, screen)) is None or support > 0:
        return None
    return {"constant": 1.0, **_sentence_features(sentence, context, judge)}


def _sentence_features(sentence: str, context: Context, examiner: Examiner) -> dict[str, float]:
    features = {"log words": math.log((len(key_words(sentence)) + 1) / 8)}
    if (support := _support(sentence, context, examiner)) is None:
        return features
    return features | {"context": 1.0, "support": _softened(support), "words near": _share(sentence, context.words)}


def _support(sentence: str, context: Context, examiner: Examiner) -> float | None:
    """The log-odds that a sentence goes with the text on the side that suits it better."""
    supports = (examiner.support(sentence, side) for side in context.sides)
    return max((each for each in supports if each is not None), default=None)


def _share(sentence: str, words: set[str]) -> float:
    """Of the sentence's key words, those that are among `words`."""
    return len((own := key_words(sentence)) & words) / max(len(own), 1)


def _softened(odds: float) -> float:
    return _SCALE * math.asinh(odds / _SCALE)
