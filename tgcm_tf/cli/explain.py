"""Write a page that shows how the model orders each paragraph."""

import argparse
from dataclasses import replace
from pathlib import Path

from tgcm_tf.cli import options
from tgcm_tf.core.files import write_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    parser.add_argument("--out", metavar="PAGE", type=Path, required=True, help="the HTML file to write")
    options.add_model_and_engine(parser)
    options.add_beam(parser)
    parser.add_argument("--as-given", action="store_true", help="explain the order of the input, not the model's own")


def run(args: argparse.Namespace) -> None:
    options.check_page(args, [args.file])
    records = list(options.read(args))
    model = options.load_model(args)
    from tgcm_tf.report import render_page

    explanations = []
    for record in records:
        order = list(range(len(record.sentences)))
        if not args.as_given:
            order = model.order(record.sentences, beam=args.beam, first=record.first, last=record.last).order
        explanation = model.explain(record.sentences, order=order)
        explanations.append(replace(explanation, sentences=record.written or record.sentences))
    write_text(args.out, render_page(explanations))
    print(args.out)
