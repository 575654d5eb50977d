"""The `tgcm` command. Each command's file parses, calls and prints, and imports an engine only to run."""

import argparse
import sys
from collections.abc import Sequence

from tgcm_tf import __version__
from tgcm_tf.cli import check, evaluate, explain, export, insert, odd, order, review, score, serve, solve, train
from tgcm_tf.cli.console import run


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns the exit code."""
    parser = argparse.ArgumentParser(prog="tgcm", description="Put shuffled sentences into a coherent order.")
    parser.add_argument("--version", action="version", version=f"tgcm {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (order, score, insert, odd, review, solve, explain, evaluate, check, train, export, serve):
        name = command.__name__.rpartition(".")[2]
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0] in commands.choices:
        # Otherwise argparse refuses a FILE that follows both SENTENCE and an option.
        args = commands.choices[words[0]].parse_intermixed_args(words[1:])
    else:
        args = parser.parse_args(words)
    return run(lambda: args.run(args))
