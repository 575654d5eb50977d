"""Put a sentence in its best place in each paragraph."""

import argparse

from tgcm_tf.cli import options
from tgcm_tf.cli.answering import answer_each, checked, show_sentences
from tgcm_tf.corpus import read_records
from tgcm_tf.corpus.paragraphs import check_insertion, check_sentence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sentence", metavar="SENTENCE", help="the sentence to insert")
    options.add_input(parser)
    options.add_model(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    check_sentence(args.sentence, "SENTENCE")
    records = read_records(args.file, args.format)
    records = checked(records, lambda record: check_insertion(args.sentence, record.sentences, record.where))
    answer_each(args, records, lambda model, each: (model.insert(args.sentence, into) for into in each), show_sentences)
