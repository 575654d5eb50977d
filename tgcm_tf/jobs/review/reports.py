"""`Report`: what the review of one file found, checked and skipped."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from tgcm_tf.corpus.markup.document import Skipped
from tgcm_tf.corpus.markup.spans import Span
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.review.findings import Finding
from tgcm_tf.jobs.review.passages import Draft
from tgcm_tf.jobs.review.reviewer import Reviewed

UNREADABLE, FOREIGN = "unreadable", "in another language"


@dataclass
class Report:
    """The outcome of reviewing one file, or the sum of several.

    Attributes:
        checked: How many paragraphs were checked.
        skipped: How many blocks were skipped, by cause.
        errors: Why some prose was not checked. Paragraphs in another language share one error.
    """

    files: int = 0
    checked: int = 0
    findings: list[Finding] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    errors: list[str] = field(default_factory=list)

    @classmethod
    def before_review(cls, found: Draft | Skipped | InputError) -> "Report":
        """The report of a draft before its passages are added, or of a file that was skipped or could not be opened."""
        parts = found.parts if isinstance(found, Draft) else [found]
        errors = [str(part) for part in parts if isinstance(part, InputError)]
        causes = [*(part.cause for part in parts if isinstance(part, Skipped)), *[UNREADABLE] * len(errors)]
        was_read = isinstance(found, Draft) and not len(errors) == len(parts) == 1
        return cls(files=int(was_read), skipped=Counter(causes), errors=errors)

    def add(self, reviewed: Reviewed) -> None:
        if reviewed.error:
            self.errors += [] if self.skipped[FOREIGN] else [str(reviewed.error)]
            self.skipped[FOREIGN] += 1
        else:
            self.checked += 1
            self.findings += reviewed.findings

    def include(self, other: "Report") -> None:
        self.files, self.checked = self.files + other.files, self.checked + other.checked
        self.findings += other.findings
        self.skipped += other.skipped
        self.errors += other.errors

    @property
    def causes(self) -> str:
        """What was skipped, in words."""
        return ", ".join(f"{number:,} {cause}" for cause, number in self.skipped.most_common()) or "nothing"

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"findings": [finding.to_dict() for finding in self.findings]}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Report":
        findings = [replace(Finding(**each), span=Span(**each["span"])) for each in fields["findings"]]
        return replace(cls(**fields), findings=findings, skipped=Counter(fields["skipped"]))
