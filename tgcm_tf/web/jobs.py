"""The work behind each HTTP route. A job is a generator, which yields wherever the scheduler may pause it."""

import threading
from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Any, NamedTuple

from tgcm_tf.core.caller import warn
from tgcm_tf.core.checks import check_known
from tgcm_tf.core.paragraphs import check_enough_for_odd, check_insertion
from tgcm_tf.core.search import Search
from tgcm_tf.corpus import Record, read_records
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.reading import checked
from tgcm_tf.corpus.text.lines import Text
from tgcm_tf.errors import InputError
from tgcm_tf.jobs import answers
from tgcm_tf.jobs.exams.questions import read_sheet
from tgcm_tf.jobs.exams.quiz import set_quiz
from tgcm_tf.jobs.exams.solving import Solution, solve_questions
from tgcm_tf.jobs.review.diagnosis import Examiner
from tgcm_tf.jobs.review.examiners import SCREENED
from tgcm_tf.jobs.review.findings import Finding
from tgcm_tf.jobs.review.passages import read_draft
from tgcm_tf.jobs.review.reports import Report
from tgcm_tf.jobs.review.reviewer import Reviewer
from tgcm_tf.jobs.routing import Router
from tgcm_tf.loading import load
from tgcm_tf.ordering import Orderer
from tgcm_tf.presets import BUNDLED, CAREFUL, PRESETS, DefaultPreset
from tgcm_tf.web import schema

Job = Generator[None, None, Any]
OWN = "own"  # the name, in requests, of the model that the server was started with
AUTO = "auto"  # the server's own model, or else `careful` for English and `multilingual` for other languages


class Models:
    """The models that a request may name: the presets, and the server's own. A request never names a path."""

    def __init__(self, own: Orderer | None) -> None:
        self._open: dict[str, Orderer] = {} if own is None else {OWN: own}
        self._open |= {name: load(DefaultPreset(name), engine="onnx") for name in (CAREFUL, BUNDLED)}
        self.names = list(dict.fromkeys([*self._open, *PRESETS]))
        self._opening = {name: threading.Lock() for name in self.names}  # one download does not wait for another

    def choose(self, name: str | None, default: str) -> str:
        """Returns the name of the model to use. `Router` may replace a default preset for text in another language."""
        check_known("model", [] if name in (None, AUTO) else [name], self.names)
        if name not in (None, AUTO):
            return str(name)
        return OWN if OWN in self._open else DefaultPreset(CAREFUL if name == AUTO else default)

    def get(self, name: str) -> Orderer:
        if name not in self._open:
            with self._opening[name]:
                self._open[name] = self._open.get(name) or load(DefaultPreset(name), engine="onnx")
        return self._open[name]

    def router(self, name: str | None, default: str) -> Router:
        return Router(self.choose(name, default), self.get)

    def reviewer(self, name: str | None, threshold: float | None) -> Reviewer:
        chosen = self.choose(name, CAREFUL)
        judge = Examiner(lambda: self.get(chosen))
        return Reviewer(Examiner(lambda: self.get(BUNDLED)) if chosen in SCREENED else judge, judge, threshold)


def _records(body: schema.ParagraphBody) -> list[Record]:
    if (body.sentences is None) == (body.text is None):
        raise InputError('Give either "sentences", a list of strings, or "text", one string.')
    if body.sentences is not None:
        records = [checked(Record(body.sentences, "sentences"))]
    else:
        records = list(read_records(Text(body.text or ""), body.format))
    return records if body.id is None else [replace(record, id=body.id) for record in records]


def _each(router: Router, records: list[Record], answer: Callable[[Orderer, Record], answers.Answer]) -> Job:
    found: list[answers.Answer] = []
    for record in router.with_languages(records):
        if found:
            yield
        with router.answering():
            found.append(answers.about(record) | router.describe(record) | answer(router.model_for(record), record))
    return found[0] if len(found) == 1 else found


def order(models: Models, body: schema.OrderBody) -> Job:
    """Puts a paragraph's sentences in order."""
    router, search = models.router(body.model, BUNDLED), Search(body.beam, body.aim, body.top)

    def answer(model: Orderer, record: Record) -> answers.Answer:
        found = model.order(record.sentences, **vars(search), first=record.first, last=record.last)
        return answers.describe_order(record, found)

    return _each(router, [answers.pinned(record, body.first, body.last, search) for record in _records(body)], answer)


def score(models: Models, body: schema.ParagraphBody) -> Job:
    """Scores the order in which a paragraph is given."""
    router, records = models.router(body.model, BUNDLED), _records(body)
    return _each(router, records, lambda model, record: answers.describe_score(record, model.score(record.sentences)))


def insert(models: Models, body: schema.InsertBody) -> Job:
    """Puts a sentence in its best place in a paragraph."""
    router, records = models.router(body.model, BUNDLED), _records(body)
    for record in records:
        check_insertion(body.sentence, record.sentences, record.where)

    def answer(model: Orderer, record: Record) -> answers.Answer:
        return answers.describe_insertion(record, model.insert(body.sentence, record.sentences))

    return _each(router, records, answer)


def odd(models: Models, body: schema.ParagraphBody) -> Job:
    """Finds the sentence that does not belong, and orders the rest."""
    router, records = models.router(body.model, CAREFUL), _records(body)
    for record in records:
        check_enough_for_odd(record.sentences, record.where)
    return _each(router, records, lambda model, record: answers.describe_odd(record, model.odd(record.sentences)))


def review(models: Models, body: schema.ReviewBody) -> Job:
    """Lists a document's sentences that are stray, out of place or repeated.

    Text that cannot be checked gives a warning if there are findings, and otherwise an error.
    """
    if not body.text.strip():
        raise InputError("text: there is no text.")
    reviewer, draft = models.reviewer(body.model, body.threshold), read_draft(Text(body.text), Choices(body.format))
    report = Report.before_review(draft)
    for reviewed in reviewer.review([draft]):
        report.add(reviewed)
        yield
    if report.errors and not report.findings:
        raise InputError(report.errors[0])
    for error in report.errors:
        warn(error)
    return [finding.to_dict() for finding in report.findings]


def solve(models: Models, body: schema.SolveBody) -> Job:
    """Answers a sheet of para-jumbles. A question that cannot be read has an `error`."""
    router, solutions = models.router(body.model, CAREFUL), []
    for solution in solve_questions(router, read_sheet(Text(body.text), Choices(body.format))):
        solutions.append(solution.to_dict())
        yield
    return solutions


def quiz(models: Models, body: schema.QuizBody) -> Job:
    """Sets questions, with their key, from a text. If it has too few clear paragraphs, a warning says why."""
    router, choices = models.router(body.model, CAREFUL), Choices(body.format)
    sheet = yield from set_quiz(router, Text(body.text), choices, body.kinds, body.count, body.seed)
    return [question.to_dict() for question in sheet]


class Route(NamedTuple):
    """A POST route: the job, whose name is the path, and the types of its body and its answer."""

    job: Callable[[Models, Any], Job]
    body: type[schema.Body]
    answer: Any


ROUTES = (
    Route(order, schema.OrderBody, schema.Ordering | list[schema.Ordering]),
    Route(score, schema.ParagraphBody, schema.Score | list[schema.Score]),
    Route(insert, schema.InsertBody, schema.Insertion | list[schema.Insertion]),
    Route(odd, schema.ParagraphBody, schema.OddOne | list[schema.OddOne]),
    Route(review, schema.ReviewBody, list[Finding]),
    Route(solve, schema.SolveBody, list[Solution]),
    Route(quiz, schema.QuizBody, list[schema.QuizQuestion]),
)
