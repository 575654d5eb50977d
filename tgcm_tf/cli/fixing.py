"""`--fix` and `--diff` of `tgcm review`, for one file."""

import argparse
from pathlib import Path

from tgcm_tf.cli.console import note, print_bytes, print_error
from tgcm_tf.core.files import atomic_write, check_writable
from tgcm_tf.corpus.markup.source import Source
from tgcm_tf.corpus.markup.word import WordDocument
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.review.findings import Finding
from tgcm_tf.jobs.review.folders import COMMENTED_COPY
from tgcm_tf.jobs.review.mending import commented, mend, unified_diff, with_passages
from tgcm_tf.jobs.review.passages import Draft
from tgcm_tf.jobs.review.trees import Outcome


def fix(args: argparse.Namespace, outcome: Outcome) -> int:
    """Returns how many findings it mended in the file. One that cannot be written adds an error to its report."""
    draft, findings = outcome.draft, outcome.report.findings
    try:
        if draft and draft.document.source:
            return _mend(args, draft, draft.document.source, findings)
        if draft and isinstance(draft.document, WordDocument) and args.fix:
            _comment(args, draft, draft.document, findings)
        else:
            note(f"{outcome.source}: is not text, so it is left as it is. Without --diff, its findings are printed.")
    except (InputError, OSError) as error:
        print_error(error)
        outcome.report.errors.append(str(error))
    return 0


def _mend(args: argparse.Namespace, draft: Draft, source: Source, findings: list[Finding]) -> int:
    text, removed, left = mend(draft, source, findings)
    for finding in left:
        note(f"{source.name}:{finding.span.line}: left as it is, since it may break markup. {finding.suggestion}")
    old, new = (each.encode(source.encoding) for each in (source.written, text))
    if args.diff:
        print_bytes(unified_diff(source.name, old, new), "utf-8")
    if args.diff or old == new:
        return 0
    if check_writable(source.name).read_bytes() != old:
        raise InputError(f"{source.name}: is not fixed, since it is compressed or has changed during the review.")
    for line, sentence in removed:  # before it is gone
        note(f"{source.name}:{line}: removed: {' '.join(sentence.split())}")
    _write(Path(source.name), new)
    return len(findings) - len(left)


def _comment(args: argparse.Namespace, draft: Draft, document: WordDocument, findings: list[Finding]) -> None:
    copy = Path(document.name).with_suffix(COMMENTED_COPY)
    if copy.exists() and not args.force:
        raise InputError(f"{copy} exists, and may hold your edits. Move it, or pass --force.")
    _write(copy, commented(document, [(each.paragraph, finding) for each, finding in with_passages(draft, findings)]))
    note(f"wrote {copy}, with a comment at each finding.")


def _write(path: Path, content: bytes) -> None:
    with atomic_write(path) as aside:
        aside.write_bytes(content)
