"""Reviewing many files. One that has not changed since an earlier review is not read again."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from tgcm_tf.core.threads import thread_count
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.markup.document import Skipped
from tgcm_tf.corpus.text.lines import STANDARD_INPUT
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.review.cache import Cache, digest
from tgcm_tf.jobs.review.passages import Draft, read_draft
from tgcm_tf.jobs.review.reports import Report
from tgcm_tf.jobs.review.reviewer import Reviewer

_PACKAGE = Path(__file__).parents[2]


class Outcome(NamedTuple):
    """A file's report, and its draft unless the report came from the cache."""

    source: Any
    report: Report
    draft: Draft | None = None


class TreeReview:
    """A review of the files from `find_documents`. The constructor reads them, and `outcomes` runs the models.

    Args:
        cache: Where reports are kept, by the file's name and content, the reviewer, and this package's code.

    Attributes:
        size: How many passages are to be reviewed.
    """

    def __init__(self, found: Iterable[Any], choices: Choices, reviewer: Reviewer, cache: Cache | None) -> None:
        self._choices, self._reviewer, self._cache = choices, reviewer, cache
        self._started = [self._start(source, self._key(source)) for source in found]
        self._drafts = [outcome.draft for outcome, _ in self._started if outcome.draft]
        self.size = sum(len(draft.passages) for draft in self._drafts)

    def outcomes(self) -> Iterator[Outcome | None]:
        """Yields each file's outcome in order. For a progress bar, it also yields None after each passage."""
        results = self._reviewer.review(self._drafts, thread_count())
        for outcome, key in self._started:
            for reviewed in islice(results, len(outcome.draft.passages) if outcome.draft else 0):
                outcome.report.add(reviewed)
                yield None
            if self._cache and outcome.draft and key and outcome.report.files:
                self._cache.put(key, outcome.report.to_dict())
            yield outcome

    def _start(self, source: Any, key: Any) -> tuple[Outcome, Any]:
        if isinstance(source, Skipped | InputError):
            return Outcome(source, Report.before_review(source)), None
        if self._cache and key and (stored := self._cache.get(key)):
            return Outcome(source, Report.from_dict(stored)), None
        draft = read_draft(source, self._choices)
        is_unchanged = key == self._key(source)  # a file that changed while it was read is not cached
        return Outcome(source, Report.before_review(draft), draft), key if is_unchanged else None

    def _key(self, source: Any) -> Any:
        if self._cache and isinstance(source, str | Path) and source != STANDARD_INPUT and os.path.isfile(source):
            with suppress(OSError):
                return [self._code, self._reviewer.identity, self._choices, str(source), digest([Path(source)])]
        return None

    @cached_property
    def _code(self) -> str:
        return digest(sorted(file for part in ("core", "corpus", "jobs") for file in (_PACKAGE / part).rglob("*.py")))
