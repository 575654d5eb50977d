"""Judge the order in which each paragraph is given."""

import argparse

from tgcm_tf.cli import options
from tgcm_tf.cli.answering import answer_each, one_line
from tgcm_tf.corpus import read_records
from tgcm_tf.results import Score


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    options.add_model(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    answer_each(args, read_records(args.file, args.format), lambda model, each: model.score_many(each), _show)


def _show(score: Score) -> str:
    lines = [f"coherence {score.coherence:.3f}, probability {score.probability:.3g}"]
    for index, (step, sentence) in enumerate(zip(score.steps, score.sentences, strict=True)):
        lines.append(f"{step:.3f} {'*' if index == score.weakest else ' '} {one_line(sentence)}")
    return "\n".join(lines)
