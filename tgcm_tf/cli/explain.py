"""Write an HTML page that shows how the model orders each paragraph."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from tgcm_tf.cli import options
from tgcm_tf.cli.answering import Answering, one_at_a_time
from tgcm_tf.cli.console import printable
from tgcm_tf.cli.outputs import add_force, check_output
from tgcm_tf.core.files import write_text
from tgcm_tf.corpus import Record


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    parser.add_argument("--out", metavar="PAGE", type=Path, required=True, help="the HTML file to write")
    add_force(parser)
    options.add_model_and_engine(parser)
    options.add_beam(parser)
    parser.add_argument("--as-given", action="store_true", help="explain the order of the input, not the model's own")


def run(args: argparse.Namespace) -> int:
    from tgcm_tf.report.explanation import is_explanation_page, render_page

    def explain(model: Any, record: Record) -> Any:
        order = list(range(len(record.sentences)))
        if not args.as_given:
            order = model.order(record.sentences, beam=args.beam, first=record.first, last=record.last).order
        return replace(model.explain(record.sentences, order=order), sentences=record.written or record.sentences)

    check_output(args, args.out, is_explanation_page, [args.file])
    answering = Answering(args)
    results = answering.results(list(options.read(args)), one_at_a_time(explain))
    if explanations := [explanation for _, explanation in results]:
        write_text(args.out, render_page(explanations))
        print(printable(str(args.out)))
    return 2 if answering.failed else 0
