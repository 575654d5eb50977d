"""Write a model as the next numbered SavedModel version."""

import argparse
from pathlib import Path

from tgcm_tf.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("--out", metavar="FOLDER", type=Path, required=True, help="such as saved_models/abstracts")
    options.add_beam(parser)
    options.add_aim(parser)


def run(args: argparse.Namespace) -> None:
    model = options.load_model(args)
    from tgcm_tf.serving import next_version

    print(model.export(next_version(args.out), beam=args.beam, aim=args.aim))
