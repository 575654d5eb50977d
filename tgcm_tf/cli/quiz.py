"""Write a sheet of questions and its key, from your own text."""

import argparse
import json
from pathlib import Path

from tgcm_tf.cli import options
from tgcm_tf.cli.console import printable
from tgcm_tf.cli.outputs import add_force, check_output
from tgcm_tf.core.caller import run_steps
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.text.lines import STANDARD_INPUT
from tgcm_tf.presets import CAREFUL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", default=STANDARD_INPUT, help="default: standard input")
    kinds = "order", "odd", "insert"
    parser.add_argument("--kind", action="append", choices=kinds, help="may be repeated (default: all, in turn)")
    parser.add_argument("--count", metavar="N", type=options.whole_number(1), default=10, help="default: 10")
    parser.add_argument("--seed", metavar="S", type=options.whole_number(0), default=0, help="default: 0")
    parser.add_argument("--out", metavar="SHEET", type=Path, help="a .txt, .html or .docx file to write")
    add_force(parser)
    options.add_format(parser)
    options.add_model_and_engine(parser, default=CAREFUL)
    options.add_json(parser, "question")


def run(args: argparse.Namespace) -> int:
    from tgcm_tf.jobs.exams.printing import check_suffix, is_quiz_sheet
    from tgcm_tf.jobs.exams.quiz import set_quiz
    from tgcm_tf.jobs.routing import Router

    if args.out:
        check_suffix(args.out)
        check_output(args, args.out, is_quiz_sheet, [args.file])
    router = Router(args.model, lambda name: options.load_model(args, name=name))
    choices = Choices(args.format, args.encoding)
    sheet = run_steps(set_quiz(router, args.file, choices, args.kind or (), args.count, args.seed))
    if args.out:
        sheet.save(args.out)
    if args.json:
        print("\n".join(json.dumps(question.to_dict()) for question in sheet))
    elif not args.out:
        print(printable(sheet.to_text()), end="")
    return 0
