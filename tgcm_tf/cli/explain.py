"""Write a page that shows how the model orders each paragraph."""

import argparse
from dataclasses import replace
from pathlib import Path

from tgcm_tf.cli import options
from tgcm_tf.core.errors import InputError
from tgcm_tf.core.files import write_text
from tgcm_tf.presets import locate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    parser.add_argument("--out", metavar="PAGE", type=Path, required=True, help="the HTML file to write")
    options.add_model_and_engine(parser)
    options.add_beam(parser)
    parser.add_argument("--as-given", action="store_true", help="explain the order of the input, not the model's own")


def run(args: argparse.Namespace) -> None:
    if args.out.resolve() in (Path(args.file).resolve(), locate(args.model).resolve()):
        raise InputError(f"{args.out}: --out would overwrite the input or the model. Choose another file.")
    if args.out.is_dir():
        raise InputError(f"{args.out} is a folder. Give --out the name of a file, such as page.html.")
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
