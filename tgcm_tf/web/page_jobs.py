"""The routes that only the page uses. Each streams events: a `total`, an `item` for each paragraph, and a summary."""

import base64
from collections.abc import Iterator
from typing import Any

from tgcm_tf.core.caller import run_steps
from tgcm_tf.core.paragraphs import check_order
from tgcm_tf.core.results import Ordering
from tgcm_tf.core.search import Search
from tgcm_tf.corpus import Record
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.formats import as_items, read_content
from tgcm_tf.corpus.guessing import guess_format
from tgcm_tf.corpus.markup.document import Document
from tgcm_tf.corpus.places import Place
from tgcm_tf.corpus.reading import valid_records
from tgcm_tf.corpus.records import Item
from tgcm_tf.corpus.text.lines import Line, Text
from tgcm_tf.errors import InputError
from tgcm_tf.jobs import answers
from tgcm_tf.jobs.exams.questions import read_sheet
from tgcm_tf.jobs.exams.recognition import looks_like_prose, looks_like_sheet
from tgcm_tf.jobs.exams.solving import solve_questions
from tgcm_tf.jobs.reordering import movable, reordered
from tgcm_tf.jobs.review import mending
from tgcm_tf.jobs.review.calibration import CALIBRATION
from tgcm_tf.jobs.review.passages import read_draft
from tgcm_tf.jobs.review.reports import Report
from tgcm_tf.jobs.routing import WrongLanguage
from tgcm_tf.presets import BUNDLED, CAREFUL
from tgcm_tf.web import jobs, schema, uploads
from tgcm_tf.web.jobs import Models
from tgcm_tf.web.request_queue import Events

LESS_CERTAIN = min(CALIBRATION.threshold / 4, 0.05)  # the threshold when the user asks for more findings


def order(models: Models, body: schema.SolveBody) -> Events:
    """Orders each paragraph. An item has its sentences as written and as the model reads them, and their order."""
    router, (format, _, items) = models.router(body.model, BUNDLED), _paragraphs(body)
    yield {"total": len(items), "format": format}
    records = router.with_languages(item for item in items if isinstance(item, Record))
    for number, item in enumerate(items):
        if isinstance(item, InputError):
            yield {"item": {"error": str(item)}}
            continue
        record = next(records)
        try:
            with router.answering():
                found = router.model_for(record).order(record.sentences, first=record.first, last=record.last)
        except WrongLanguage as error:
            yield {"item": {"error": str(error)}}
            continue
        texts = {"sentences": record.sentences, "written": record.written or record.sentences}
        line = record.where.number if isinstance(record.where, Place) else None
        yield {"item": {"number": number, "line": line, "order": found.order, **texts, **router.describe(record)}}


def write(_: Models, body: schema.WriteBody) -> Events:
    """Writes the text in the given orders, as `tgcm order` prints it. A paragraph with no order stays as it is."""
    _format, document, items = _paragraphs(body)
    moves = [
        (item, check_order(body.orders.get(number, range(len(item.sentences))), len(item.sentences)))
        for number, item in enumerate(items)
        if isinstance(item, Record)
    ]
    yield {"text": reordered(document, moves).decode() if document else "\n".join(_printed(*each) for each in moves)}


def review(models: Models, body: schema.PageReviewBody) -> Events:
    """Reviews the text. An item is one paragraph's findings."""
    reviewer = models.reviewer(body.model, LESS_CERTAIN if body.less_certain else None)
    draft = read_draft(Text(body.text), Choices(body.format))
    yield {"total": len(draft.passages), "format": draft.document.format, "sheet": looks_like_sheet(body.text)}
    report = Report.before_review(draft)
    for reviewed in reviewer.review([draft]):
        report.add(reviewed)
        yield {"item": [finding.to_dict() for finding in reviewed.findings]}
    yield {"checked": report.checked, "skipped": report.causes if report.skipped else "", "errors": report.errors}


def mend(_: Models, body: schema.MendBody) -> Events:
    """Applies the findings' suggestions to the text. `left` has the indices of those that could not be applied."""
    draft = read_draft(Text(body.text), Choices(body.format))
    if not (source := draft.document.source):
        raise InputError("text: it cannot be read, so it cannot be mended.")
    text, _removed, left = mending.mend(draft, source, body.findings)
    yield {"text": text, "left": [index for index, finding in enumerate(body.findings) if finding in left]}


def solve(models: Models, body: schema.PageSolveBody) -> Events:
    """Solves a sheet, with an item for each question. Text that looks like prose is solved only with `anyway`."""
    if not body.anyway and looks_like_prose(body.text):
        yield {"prose": True}
        return
    router, questions = models.router(body.model, CAREFUL), read_sheet(Text(body.text), Choices())
    yield {"total": len(questions)}
    yield from ({"item": solution.to_dict()} for solution in solve_questions(router, questions))


def quiz(models: Models, body: schema.QuizBody) -> Events:
    """Writes a quiz, with an item for each question."""
    yield from ({"item": question} for question in run_steps(jobs.quiz(models, body)))


def upload(_: Models, body: schema.FileBody) -> Events:
    """Returns an uploaded file's text, and the format that its extension implies."""
    yield uploads.read_upload(body.name, body.content)


def comments(_: Models, body: schema.CommentsBody) -> Events:
    """Returns a Word file with a comment for each finding in the text that `upload` gave for it."""
    yield {"content": base64.b64encode(uploads.with_findings(body.name, body.content, body.findings)).decode()}


def _paragraphs(body: schema.SolveBody | schema.WriteBody) -> tuple[str, Document | None, list[Item]]:
    """Reads a text as `tgcm order` does: its format, its document if that can be written back, and its items."""
    guessed, text = [body.format], Text(body.text)

    def guess(sample: list[Line], table: bool) -> str:
        guessed.append(format := guess_format(sample, table))
        return format

    def check(record: Record) -> Record:
        return answers.pinned(record, None, None, Search())

    content: list[Any] = list(read_content(text, Choices(body.format), guess=guess))
    if content and isinstance(document := content[0], Document) and document.can_be_rewritten:
        return document.format, document, list(movable(document, check))
    records: Iterator[Item] = valid_records(as_items(iter(content)), text, None, False, check)
    return str(guessed[-1]), None, list(records)


def _printed(record: Record, order: list[int]) -> str:
    answer = answers.describe_order(record, Ordering.of(record.sentences, order, 0.0))
    return answers.under_instruction(record, answers.show_sentences(answer)) + "\n"


# Each is served at `/page/NAME`, and takes a body of the type that it declares.
PAGE_JOBS = order, write, review, mend, solve, quiz, upload, comments
