"""Find the sentence that does not belong in each paragraph, and put the rest in order."""

import argparse
from collections.abc import Iterator
from typing import Any

from tgcm_tf.cli import options
from tgcm_tf.cli.answering import answer_each
from tgcm_tf.core.paragraphs import check_enough_for_odd
from tgcm_tf.core.results import OddOne
from tgcm_tf.corpus import Record
from tgcm_tf.jobs.answers import Answer, describe_odd, one_line, show_sentences
from tgcm_tf.presets import CAREFUL


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    options.add_model_and_engine(parser, default=CAREFUL)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:
    def ask(model: Any, records: Iterator[Record]) -> Iterator[OddOne]:
        return model.odd_many(record.sentences for record in records)

    records = options.read(args, check=lambda record: check_enough_for_odd(record.sentences, record.where))
    return answer_each(args, records, ask, describe_odd, _show)


def _show(answer: Answer) -> str:
    heading = f"# odd, with probability {answer['probabilities'][answer['odd']]:.2f}"
    return "\n".join([heading, one_line(answer["sentence"]), "# the rest, in order", show_sentences(answer)])
