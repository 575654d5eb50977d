"""Shuffle paragraphs whose order is known, and score the model's orders."""

import argparse
import json
from pathlib import Path
from typing import Any

from tgcm_tf.cli import options
from tgcm_tf.core.errors import InputError
from tgcm_tf.corpus.lines import source_name
from tgcm_tf.corpus.predictions import read_predictions, write_predictions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    options.add_model_and_engine(parser)
    options.add_beam(parser)
    options.add_aim(parser)
    parser.add_argument(
        "--seed", metavar="S", type=options.whole_number(0), default=0, help="for shuffles and intervals"
    )
    parser.add_argument("--predictions", metavar="OUT", type=Path, help="write the orders here, for --against")
    parser.add_argument("--against", metavar="PREDICTIONS", help="add paired differences from another model's orders")
    parser.add_argument("--json", action="store_true", help="print one object")


def run(args: argparse.Namespace) -> None:
    if args.predictions and args.predictions.resolve() == Path(args.file).resolve():
        raise InputError(f"{args.file}: --predictions would overwrite the input. Choose another file.")
    everything = list(options.read(args))
    records = [record for record in everything if len(record.sentences) > 1]
    if not records:
        raise InputError(f"{source_name(args.file)}: no paragraph has two sentences or more.")
    paragraphs = [record.sentences for record in records]
    other = read_predictions(args.against, paragraphs) if args.against else None
    evaluation = options.load_model(args).assess(paragraphs, beam=args.beam, aim=args.aim, seed=args.seed)
    from tgcm_tf.metrics import summarize, tally

    tallies = evaluation.tallies()
    report: dict[str, Any] = {"paragraphs": len(records), "left_out": len(everything) - len(records)}
    report |= {"beam": args.beam, "aim": args.aim}
    report |= summarize(tallies, seed=args.seed)
    report["calibration_error"] = evaluation.calibration_error()
    if other:
        report["difference"] = summarize(tallies, minus=tally(paragraphs, other), seed=args.seed)
    print(json.dumps(report) if args.json else _table(report))
    if args.predictions:
        write_predictions(args.predictions, records, evaluation.orders)


def _table(report: dict[str, Any]) -> str:
    def cell(scores: dict[str, Any], name: str, sign: str) -> str:
        low, high = scores["intervals"][name]
        return f"{scores[name]:{sign}.3f} [{low:{sign}.3f}, {high:{sign}.3f}]"

    left_out = f" ({report['left_out']:,} of one sentence left out)" if report["left_out"] else ""
    aim = ", aimed at tau" if report["aim"] == "tau" else ""
    lines = [f"{report['paragraphs']:,} paragraphs{left_out}, beam {report['beam']}{aim}, 95% intervals"]
    for name in report["intervals"]:
        difference = f"   difference {cell(report['difference'], name, '+')}" if "difference" in report else ""
        lines.append(f"{name:<15}{cell(report, name, ' ')}{difference}")
    return "\n".join([*lines, f"The expected calibration error of probability is {report['calibration_error']:.3f}."])
