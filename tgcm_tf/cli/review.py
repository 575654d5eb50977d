"""Check the flow of documents: report stray sentences, and those that are out of place."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from tgcm_tf.cli import options
from tgcm_tf.cli.console import print_above, print_error, progress_bar
from tgcm_tf.core.caller import warn
from tgcm_tf.core.errors import InputError
from tgcm_tf.core.files import write_text
from tgcm_tf.core.paragraphs import as_line
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.lines import STANDARD_INPUT, source_name
from tgcm_tf.presets import CAREFUL, REVIEW_THRESHOLD

if TYPE_CHECKING:
    from tgcm_tf.documents.findings import Finding
    from tgcm_tf.documents.passages import Passage


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", metavar="FILE", nargs="*", default=[STANDARD_INPUT], help="files or folders (default: standard input)")
    least = "the least confidence to report, from 0 to 1 (default: %(default)s)"
    add("--threshold", metavar="P", type=float, default=REVIEW_THRESHOLD, help=least)
    add("--out", metavar="PAGE", type=Path, help="an HTML file to write, with the findings marked in the text")
    options.add_format(parser)
    options.add_model_and_engine(parser, default=CAREFUL)
    options.add_json(parser, "finding")


def run(args: argparse.Namespace) -> int:
    from tgcm_tf.documents.passages import find_documents
    from tgcm_tf.documents.review_page import render_review
    from tgcm_tf.documents.reviewing import Reviewer, check_threshold, screen_for

    check_threshold(args.threshold)
    files = list(dict.fromkeys(find_documents(args.files)))
    if args.out:
        options.check_page(args, files)
    passages, refused = _read(files, Choices(args.format, args.encoding))
    if refused and not passages:
        return 2
    reviewer = Reviewer(options.load_model(args), screen_for(args.model), args.threshold)
    reviewed = []
    with progress_bar(len(passages), "paragraph") as bar:
        for passage in passages:
            reviewed.append((passage, findings := reviewer.review(passage)))
            for finding in findings:
                print_above(bar, json.dumps(finding.to_dict()) if args.json else _show(finding))
            bar.update()
    if args.out:
        write_text(args.out, render_review(reviewed))
    return 2 if refused else int(any(findings for _, findings in reviewed))


def _read(files: list[str | Path], choices: Choices) -> tuple[list["Passage"], bool]:
    """The passages, and whether anything was refused. That is reported, and does not stop the rest."""
    from tgcm_tf.documents.passages import read_passages

    passages, refused = [], False
    for file in files:
        for item in read_passages(file, choices):
            if isinstance(item, InputError):
                print_error(item)
                refused = True
            else:
                passages.append(item)
    if not (refused or any(passage.is_prose for passage in passages)):
        warn(
            f"{source_name(files[0]) if len(files) == 1 else 'The input'} has no paragraph of two sentences to review."
        )
    return passages, refused


def _show(finding: "Finding") -> str:
    place = f"{finding.file}:{finding.line}: {finding.kind} ({finding.confidence:.2f})"
    return f"{place}: {as_line(finding.sentence)}\n    {finding.suggestion}"
