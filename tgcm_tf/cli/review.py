"""Check the flow of documents: report sentences that are stray, out of place or repeated."""

import argparse
from pathlib import Path

from tgcm_tf.cli import options
from tgcm_tf.cli.outputs import add_force
from tgcm_tf.corpus.text.lines import STANDARD_INPUT
from tgcm_tf.presets import CAREFUL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", metavar="PATH", nargs="*", default=[STANDARD_INPUT], help="files or folders (default: standard input)")
    add("--threshold", metavar="P", type=float, help="the least confidence to report, from 0 to 1")
    action = parser.add_mutually_exclusive_group().add_argument
    action("--fix", action="store_true", help="take the suggestions, or for Word write a copy with comments")
    action("--diff", action="store_true", help="print what --fix would change, and write nothing")
    action("--write-baseline", action="store_true", help="store the findings in the baseline")
    add("--baseline", metavar="FILE", type=Path, help="a file of known findings, which are not reported")
    output = parser.add_mutually_exclusive_group().add_argument
    output("--output-format", choices=("text", "json", "github", "sarif"), help="default: text")
    output("--json", action="store_const", const="json", dest="output_format", help="print an object a finding")
    add("--out", metavar="PAGE", type=Path, help="an HTML file to write, with the findings marked in the text")
    add_force(parser)
    add("--no-cache", action="store_true", help="neither read nor write the cache")
    options.add_format(parser)
    options.add_model_and_engine(parser, default=CAREFUL)


def run(args: argparse.Namespace) -> int:
    from tgcm_tf.cli.linting import lint

    return lint(args)
