"""`review`: the linter as a function."""

from collections.abc import Sequence
from functools import partial

from tgcm_tf.core.files import StrPath
from tgcm_tf.core.threads import thread_count
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.markup.document import Skipped
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.review.examiners import examiners
from tgcm_tf.jobs.review.findings import Finding
from tgcm_tf.jobs.review.folders import find_documents
from tgcm_tf.jobs.review.passages import read_draft
from tgcm_tf.jobs.review.reviewer import Reviewer
from tgcm_tf.jobs.sources import as_orderer, path_or_text
from tgcm_tf.ordering import Orderer
from tgcm_tf.presets import CAREFUL, DefaultPreset


def review(
    path: StrPath | Sequence[StrPath] | None = None,
    *,
    text: str | None = None,
    model: Orderer | StrPath | None = None,
    threshold: float | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> list[Finding]:
    """Finds the stray, misplaced and repeated sentences of documents. It changes no file, and reads no settings.

    Args:
        path: A document, a folder of them, or a list of either.
        text: A document itself, in place of a path.
        model: A preset, a path or an open model. The default is `careful`. Only presets use `bundled` as a screen.
        threshold: The least confidence to report. The default flags under 1 in 100 sound paragraphs.
        format, encoding: As for `read_paragraphs`.

    Raises:
        InputError: Some prose cannot be read, or is in a language that the model does not know.

    >>> draft = "Finally she drank it. Ana came home cold. First she boiled some water. Then she made tea."
    >>> [(each.line, each.sentence, each.suggestion) for each in review(text=draft)]
    [(1, 'Finally she drank it.', 'Move it to the end.')]
    """
    model = DefaultPreset(CAREFUL) if model is None else model
    reviewer = Reviewer(*examiners(model, partial(as_orderer, model)), threshold)
    paths = path if isinstance(path, list | tuple) and text is None else [path_or_text(path, text)]
    drafts, findings = [], []
    for source in find_documents(paths):
        if isinstance(source, InputError):
            raise source
        if not isinstance(source, Skipped):
            drafts.append(draft := read_draft(source, Choices(format, encoding)))
            if refusal := next((part for part in draft.parts if isinstance(part, InputError)), None):
                raise refusal
    for reviewed in reviewer.review(drafts, thread_count()):
        if reviewed.error:
            raise reviewed.error
        findings += reviewed.findings
    return findings
