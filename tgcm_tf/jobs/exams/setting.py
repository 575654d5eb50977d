"""Setting one question of each kind from a paragraph whose order is clear."""

import math
import random
from itertools import combinations
from typing import NamedTuple

from tgcm_tf.corpus import Record
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.text.lines import Text
from tgcm_tf.jobs.exams.printing import QuizQuestion
from tgcm_tf.jobs.exams.questions import Question, read_sheet
from tgcm_tf.jobs.exams.reasons import ORDERS, Spread, insert_reasons, odd_reasons, order_reasons
from tgcm_tf.jobs.exams.solving import stray_chances
from tgcm_tf.ordering import Orderer
from tgcm_tf.ordering.answers import softmax

_LABELS, _OPTIONS = "ABCDE", "abcd"
_CLEAR, _LEAD = 0.5, 3.0  # the least probability of the written order, and its least ratio to the next
_CLEAR_STRAY, _TRIES = 0.8, 3


class Unfit(Exception):
    """Why a paragraph gives no question, in words that follow a count of such paragraphs."""


class Clear(NamedTuple):
    """A paragraph in its written order, and how the model's probability falls over all its orders."""

    model: Orderer
    sentences: list[str]
    line: int
    spread: Spread


def clear_order(model: Orderer, sentences: list[str], line: int) -> Clear:
    """Raises `Unfit` unless the model much prefers the written order to every other."""
    found = model.order(sentences, top=ORDERS)
    leads = found.probability >= max(_CLEAR, _LEAD * found.alternatives[0].probability)
    if found.order != sorted(found.order) or not leads or len(set(sentences)) < len(sentences):
        raise Unfit("whose order is not clear")
    return Clear(model, sentences, line, Spread(found))


def set_order(clear: Clear, rng: random.Random) -> QuizQuestion:
    """The wrong options swap one pair of sentences, another pair, or both.

    So each option stands to the other three as the right one does, and a vote among them tells nothing.
    """
    right = list(range(len(clear.sentences)))

    def swapped(*pairs: tuple[int, int]) -> tuple[int, ...]:
        other = dict(pairs) | {b: a for a, b in pairs}
        return tuple(other.get(index, index) for index in right)

    apart = (pairs for pairs in combinations(combinations(right, 2), 2) if len({*pairs[0], *pairs[1]}) == 4)
    sets = [[swapped(), swapped(a), swapped(b), swapped(a, b)] for a, b in apart]
    orders = max(sets, key=lambda orders: sum(clear.spread.log_probs.get(order, -math.inf) for order in orders))
    while tuple(shown := rng.sample(right, len(right))) in orders:  # no option reads A B C D
        pass
    labels = [_LABELS[shown.index(index)] for index in right]
    rng.shuffle(orders)
    spelt = {name: "".join(labels[index] for index in order) for name, order in zip(_OPTIONS, orders, strict=True)}
    lines = [f"{labels[index]}. {clear.sentences[index]}" for index in shown]
    lines = ["Arrange the sentences to form a paragraph.", *lines, "  ".join(f"({k}) {v}" for k, v in spelt.items())]
    reasons = order_reasons(Record(clear.sentences, "", labels=labels), right, clear.spread)
    option, texts = _OPTIONS[orders.index(tuple(right))], [clear.sentences[index] for index in shown]
    return _checked(QuizQuestion("1", "order", lines, labels, option, clear.spread.best, reasons, clear.line), texts)


def set_odd(clear: Clear, strays: list[str], rng: random.Random) -> QuizQuestion:
    """The stray is from another paragraph, and of about the same length as the rest."""
    own = clear.sentences[: len(_LABELS) - 1]
    usual = len(rng.choice(own))
    for stray in sorted(set(strays) - set(own), key=lambda each: (abs(len(each) - usual), each))[:_TRIES]:
        texts = rng.sample([*own, stray], len(_LABELS))
        record = Record(texts, "", labels=list(_LABELS))
        chances, odd = stray_chances(clear.model, record), texts.index(stray)
        if chances[odd] >= _CLEAR_STRAY:
            lines = ["Find the odd one out.", *map("{}. {}".format, _LABELS, texts)]
            reasons = odd_reasons(record, odd, chances)
            reasons.append(f"The others read {' '.join(_LABELS[texts.index(each)] for each in own)}.")
            return _checked(
                QuizQuestion("1", "odd", lines, [_LABELS[odd]], None, chances[odd], reasons, clear.line), texts
            )
    raise Unfit("for which no other paragraph has a clear stray")


def set_insert(clear: Clear, rng: random.Random) -> QuizQuestion:
    """Any sentence may be taken out, since no other place for it is likelier than the paragraph's second-best order."""
    count = len(clear.sentences)
    taken, labels = rng.randrange(count), list(_LABELS[:count])
    rest = [index for index in range(count) if index != taken]
    logs = [clear.spread.log_probs.get((*rest[:at], taken, *rest[at:]), -math.inf) for at in range(count)]
    chances, texts = softmax(logs), [clear.sentences[i] for i in (*rest, taken)]
    passage = " ".join(map("[{}] {}".format, labels, [*texts[:-1], ""])).rstrip()
    lines = ["Where does the sentence fit best?", f"Sentence: {texts[-1]}", f"Paragraph: {passage}"]
    reasons = insert_reasons(labels, chances, clear.sentences, taken)
    return _checked(
        QuizQuestion("1", "insert", lines, [labels[taken]], None, chances[taken], reasons, clear.line), texts
    )


def _checked(question: QuizQuestion, sentences: list[str]) -> QuizQuestion:
    """The question, unless `solve` would read other sentences in it, as where one has labels of its own."""
    first, *others = read_sheet(Text(question.text), Choices("labelled"))
    if others or not isinstance(first, Question) or (first.kind, first.record.sentences) != (question.kind, sentences):
        raise Unfit("with text that reads as a label, a slot or markup")
    return question
