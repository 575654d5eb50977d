"""Applying a review's suggestions: in the source of a text document, or as comments in a copy of a Word file."""

import difflib
import io
from collections.abc import Iterable, Sequence

from tgcm_tf.corpus.markup.document import Paragraph
from tgcm_tf.corpus.markup.editing import Edit, edit
from tgcm_tf.corpus.markup.source import Source
from tgcm_tf.corpus.markup.word import WordDocument
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.review.findings import TITLES, Finding, span_of
from tgcm_tf.jobs.review.moves import combined
from tgcm_tf.jobs.review.passages import Draft, Passage

AUTHOR = "tgcm"  # of comments in Word


def mend(draft: Draft, source: Source, findings: Sequence[Finding]) -> tuple[str, list[tuple[int, str]], list[Finding]]:
    """Applies the findings' suggestions to a draft's source. Those of one paragraph are applied together.

    Returns:
        The new text, with the file's own byte-order mark and line ends; the line and the source of each removed
        sentence; and the findings that were not applied, since that would break markup.
    """
    groups: dict[int, tuple[Paragraph, list[Finding]]] = {}
    for passage, finding in with_passages(draft, findings):
        groups.setdefault(id(passage.paragraph), (passage.paragraph, []))[1].append(finding)
    edits = [
        Edit(paragraph, combined((each.order for each in own), len(paragraph.sentences)))
        for paragraph, own in groups.values()
    ]
    text, removed, refused = edit(draft.document, source, edits)
    return text, removed, [finding for each in refused for finding in groups[id(each.paragraph)][1]]


def with_passages(draft: Draft, findings: Iterable[Finding]) -> list[tuple[Passage, Finding]]:
    """Pairs each finding with the passage that it is about. A finding that fits no passage is an error."""
    by_line: dict[int, list[Passage]] = {}
    for passage in draft.passages:
        by_line.setdefault(passage.line, []).append(passage)

    def passage_of(finding: Finding) -> Passage:
        places, order = set(range(len(finding.sentences))), finding.order
        if finding.index in places and len(set(order) & places) == len(order):
            for passage in by_line.get(finding.line, ()):
                if passage.sentences == finding.sentences and span_of(passage, finding.index, order) == finding.span:
                    return passage
        raise InputError(f"{draft.document.where(finding.line)}: a finding does not fit the text there.")

    return [(passage_of(finding), finding) for finding in findings]


def commented(document: WordDocument, findings: Iterable[tuple[Paragraph, Finding]]) -> bytes:
    """The Word file with a comment at each finding's sentence."""
    from tgcm_tf.corpus.markup.word_comments import Comment, with_comments  # slow to import

    def comment(paragraph: Paragraph, finding: Finding) -> Comment:
        last = len(paragraph.sentences) - 1
        first = min(finding.index, last)
        text = f"{TITLES[finding.kind]} ({finding.confidence:.2f}). {finding.suggestion}"
        return Comment(paragraph, first, first if finding.order else last, text)

    return with_comments(document, (comment(*each) for each in findings), AUTHOR)


def unified_diff(name: str, old: bytes, new: bytes) -> bytes:
    """A unified diff, for `patch -p0` and `git apply -p0`."""
    label = name.encode(errors="surrogateescape")
    lines = difflib.diff_bytes(difflib.unified_diff, list(io.BytesIO(old)), list(io.BytesIO(new)), label, label)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
