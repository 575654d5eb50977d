"""The run of `tgcm review`: settings, the cache and the baseline, printing findings, and the last line."""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from tgcm_tf.cli import options
from tgcm_tf.cli.console import note, print_above, print_error, progress_bar
from tgcm_tf.cli.outputs import check_output
from tgcm_tf.core.files import write_text
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.text.lines import STANDARD_INPUT
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.review.baseline import Baseline, is_baseline
from tgcm_tf.jobs.review.cache import Cache, cache_folder
from tgcm_tf.jobs.review.examiners import examiners
from tgcm_tf.jobs.review.folders import find_documents
from tgcm_tf.jobs.review.page import is_review_page, render_review
from tgcm_tf.jobs.review.printing import LINE_FORMATS, as_sarif
from tgcm_tf.jobs.review.reports import Report
from tgcm_tf.jobs.review.reviewer import Reviewer
from tgcm_tf.jobs.review.settings import Settings, find_settings
from tgcm_tf.jobs.review.trees import Outcome, TreeReview
from tgcm_tf.presets import DefaultPreset


def lint(args: argparse.Namespace) -> int:
    _take_settings(args, settings := find_settings(Path.cwd()))
    found = list(find_documents(args.files, settings.exclude))
    _check_outputs(args, [each for each in found if isinstance(each, str | Path)])
    baseline = args.baseline and Baseline(args.baseline, must_exist=not args.write_baseline)
    total, outcomes, counts = Report(), [], Counter[str]()
    for outcome, bar in _outcomes(args, found):
        report = outcome.report
        report.findings = [each for each in report.findings if each.kind not in settings.ignore]
        if baseline and not args.write_baseline:
            count, report.findings = len(report.findings), baseline.without_known(report.findings)
            counts["more in the baseline"] += count - len(report.findings)
        _print(args, report, bar)
        if report.findings and (args.fix or args.diff):
            from tgcm_tf.cli.fixing import fix  # slow to import

            counts["fixed"] += fix(args, outcome)
        total.include(report)
        outcomes.append(outcome)
    if args.output_format == "sarif" and not args.diff:
        print_above(None, as_sarif(total))
    if args.out and (total.checked or not total.errors):
        write_text(args.out, render_review([(each.draft, each.report.findings) for each in outcomes if each.draft]))
    if args.write_baseline:
        baseline.write(total.findings, [str(each.source) for each in outcomes if each.report.files])
        counts["written to the baseline"] = len(total.findings)
    note(_summary(total, counts))
    return 2 if total.errors else int(len(total.findings) > counts["fixed"] and not args.write_baseline)


def _take_settings(args: argparse.Namespace, settings: Settings) -> None:
    """Fills in the options that the command line left out."""
    if settings.model and isinstance(args.model, DefaultPreset):
        args.model = settings.model
    for name in "threshold", "baseline", "output_format":
        if getattr(args, name) is None:
            setattr(args, name, getattr(settings, name))


def _check_outputs(args: argparse.Namespace, inputs: list[str | Path]) -> None:
    if args.fix and STANDARD_INPUT in inputs:
        raise InputError("--fix cannot write standard input. Name a file, or pass --diff.")
    if args.write_baseline:
        if not args.baseline:
            raise InputError("--write-baseline needs a file to write. Pass --baseline FILE.")
        check_output(args, args.baseline, is_baseline, inputs)
    if args.out:
        check_output(args, args.out, is_review_page, inputs)


def _outcomes(args: argparse.Namespace, found: list[Any]) -> Iterator[tuple[Outcome, Any]]:
    """Each file's outcome, and the progress bar. Mending and `--out` need its text, which a cached report lacks."""
    with nullcontext() if args.no_cache else Cache(cache_folder()) as cache:
        variant = f"{args.engine} {args.language_model}"
        reviewer = Reviewer(*examiners(args.model, lambda: options.load_model(args), cache, variant), args.threshold)
        reports = None if args.fix or args.diff or args.out else cache
        tree = TreeReview(found, Choices(args.format, args.encoding), reviewer, reports)
        with progress_bar(tree.size, "paragraph") if tree.size else nullcontext() as bar:
            for outcome in tree.outcomes():
                if outcome:
                    yield outcome, bar
                elif bar is not None:
                    bar.update()


def _print(args: argparse.Namespace, report: Report, bar: Any) -> None:
    for error in report.errors:
        print_error(error)
    if (show := LINE_FORMATS.get(args.output_format)) and not args.diff:
        for finding in report.findings:
            print_above(bar, show(finding))


def _summary(total: Report, counts: Counter[str]) -> str:
    findings = [_count(len(total.findings), "finding"), *(f"{n:,} {what}" for what, n in counts.items() if n)]
    checked = f"{_count(total.checked, 'paragraph')} in {_count(total.files, 'file')}"
    return f"checked {checked}: {', '.join(findings)}. Skipped: {total.causes}."


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
