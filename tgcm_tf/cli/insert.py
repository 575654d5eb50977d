"""Put a sentence in its best place in each paragraph."""

import argparse

from tgcm_tf.cli import options
from tgcm_tf.cli.answering import answer_each, one_at_a_time
from tgcm_tf.core.paragraphs import check_insertion, check_sentence
from tgcm_tf.jobs.answers import describe_insertion, show_sentences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sentence", metavar="SENTENCE", help="the sentence to insert")
    options.add_input(parser)
    options.add_model_and_engine(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> int:

    check_sentence(args.sentence, "SENTENCE")
    records = options.read(args, check=lambda record: check_insertion(args.sentence, record.sentences, record.where))
    ask = one_at_a_time(lambda model, record: model.insert(args.sentence, record.sentences))
    return answer_each(args, records, ask, describe_insertion, show_sentences, verbatim=True)
