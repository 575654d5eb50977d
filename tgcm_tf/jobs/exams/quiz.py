"""`quiz`: sets questions from the paragraphs of a text whose order the model finds clear."""

import random
import re
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any

from tgcm_tf.core.caller import run_steps, warn
from tgcm_tf.core.checks import check_known, check_whole_number
from tgcm_tf.core.files import StrPath
from tgcm_tf.corpus import Record
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.markup.document import Skipped
from tgcm_tf.corpus.text.lines import source_name
from tgcm_tf.corpus.text.sentences import is_finished
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.exams.printing import Quiz, QuizQuestion
from tgcm_tf.jobs.exams.setting import Clear, Unfit, clear_order, set_insert, set_odd, set_order
from tgcm_tf.jobs.review.passages import ONE_SENTENCE, Passage, read_draft
from tgcm_tf.jobs.routing import Router, WrongLanguage
from tgcm_tf.jobs.sources import as_orderer, path_or_text
from tgcm_tf.ordering import Orderer
from tgcm_tf.presets import CAREFUL, DefaultPreset

KINDS = "order", "odd", "insert"

_FEWEST, _MOST = 4, 5  # sentences of a question
_STRAYS = 12  # that are drawn for each odd one out
_UNPRINTABLE = re.compile("[\\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def quiz(
    path: StrPath | None = None,
    *,
    text: str | None = None,
    kinds: Sequence[str] | str = KINDS,
    count: int = 10,
    seed: int = 0,
    model: Orderer | StrPath | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> Quiz:
    """Writes a sheet of questions and its key. If there are too few clear paragraphs, a warning says why.

    Args:
        path: A document, or `-` for standard input.
        text: The document itself, in place of a path.
        kinds: Any of `order`, `odd` and `insert`. They take turns.
        count: How many questions to set. A paragraph gives one at most.
        seed: The same seed, text and model give the same sheet.
        model: A preset, a path or an open model. The default is `careful`, or `multilingual` for another language.
        format, encoding: As for `read_paragraphs`.

    Raises:
        InputError: No question could be set.

    >>> story = "Ana wanted a cake. She went to the shop for flour. Then she went home and baked it. It tasted great."
    >>> (question,) = quiz(text=story, kinds="order", count=1, model="bundled")
    >>> question.kind, len(question.answer)
    ('order', 4)
    """
    router = Router(DefaultPreset(CAREFUL) if model is None else model, as_orderer)
    return run_steps(set_quiz(router, path_or_text(path, text), Choices(format, encoding), kinds, count, seed))


def set_quiz(
    router: Router, source: Any, choices: Choices, kinds: Sequence[str] | str, count: int, seed: int
) -> Generator[None, None, Quiz]:
    """The work of `quiz`. It yields after each use of the model, so that a server can attend to other requests."""
    kinds = list(dict.fromkeys([kinds] if isinstance(kinds, str) else kinds)) or KINDS
    check_known("kind", kinds, KINDS)
    check_whole_number("count", count)
    check_whole_number("seed", seed, least=0)
    rng, skipped = random.Random(seed), Counter[str]()
    passages = _passages(source, choices, skipped)
    rng.shuffle(passages)
    # Strays come from sentences that no question can print, or the sheet would show where they belong.
    spare = [(p.line, each) for p in passages for each in p.sentences[_MOST * (len(p.sentences) >= _FEWEST) :]]
    found: list[QuizQuestion] = []
    for index, passage in enumerate(passages):
        if len(found) == count:
            break
        try:
            clear = _clear(router, passage)
        except Unfit as unfit:
            skipped[str(unfit)] += 1
            spare += [(passage.line, each) for each in passage.sentences[:_MOST] if len(passage.sentences) >= _FEWEST]
            yield
            continue
        # With too few of those, they come from the paragraphs that are least likely to be reached.
        last = passages[: max(index, len(passages) - _STRAYS) : -1] or passages[:_STRAYS]
        pool = spare if len(spare) >= _STRAYS else [*spare, *((p.line, each) for p in last for each in p.sentences)]
        drawn = [each for each in rng.sample(pool, min(len(pool), _STRAYS)) if each[0] != passage.line]
        made = Counter(each.kind for each in found)
        for kind in sorted(kinds, key=made.__getitem__):
            try:
                found.append(replace(_set(kind, clear, [each for _, each in drawn], rng), number=str(len(found) + 1)))
                spare = (
                    [each for each in spare if each not in drawn or each[1] not in found[-1].text]
                    if kind == "odd"
                    else spare
                )
                break
            except Unfit as unfit:
                cause = str(unfit)
        else:
            skipped[cause] += 1
        yield
    if len(found) < count:
        causes = ", ".join(f"{number} {cause}" for cause, number in skipped.most_common())
        why = f"Paragraphs left out: {causes}." if causes else "Each paragraph gives one, and there are no more."
        if not found:
            raise InputError(
                f"{source_name(source)}: no question could be set. {why if causes else 'It has no prose.'}"
            )
        warn(f"{source_name(source)}: only {len(found)} of {count} questions could be set. {why}")
    return Quiz(found)


def _set(kind: str, clear: Clear, strays: list[str], rng: random.Random) -> QuizQuestion:
    if kind == "odd":
        return set_odd(clear, [each for each in strays if is_finished(each)], rng)
    return (set_order if kind == "order" else set_insert)(clear, rng)


def _passages(source: Any, choices: Choices, skipped: Counter[str]) -> list[Passage]:
    """The document's paragraphs, each once and with plain spaces."""
    parts = [
        Skipped(ONE_SENTENCE) if isinstance(part, Passage) and len(part.sentences) == 1 else part
        for part in read_draft(source, choices).parts
    ]
    passages: dict[tuple[str, ...], Passage] = {}
    for part in parts:
        if isinstance(part, Passage):
            sentences = [_UNPRINTABLE.sub(" ", each).strip() for each in part.sentences]
            skipped.update(["repeated"] * (tuple(sentences[:_MOST]) in passages))
            passages.setdefault(tuple(sentences[:_MOST]), part._replace(sentences=sentences))
        elif not isinstance(part, InputError):
            skipped[part.cause] += 1
        elif any(isinstance(each, Passage) for each in parts):
            warn(f"Skipped {part}")
        else:
            raise part
    return list(passages.values())


def _clear(router: Router, passage: Passage) -> Clear:
    sentences = passage.sentences[:_MOST]
    sentences = sentences if is_finished(sentences[-1]) else sentences[:-1]
    if len(sentences) < _FEWEST:
        raise Unfit(f"with fewer than {_FEWEST} sentences")
    try:
        model = router.model_for(Record(sentences, passage.file, language=passage.language))
    except WrongLanguage as error:
        raise Unfit("in a language with no model at hand") from error
    return clear_order(model, sentences, passage.line)
