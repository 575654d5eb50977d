"""Put each paragraph's sentences in order."""

import argparse

from tgcm_tf.cli import options
from tgcm_tf.cli.answering import answer_each, checked, show_sentences
from tgcm_tf.corpus import read_records
from tgcm_tf.corpus.paragraphs import check_pins
from tgcm_tf.results import Ordering


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    options.add_model(parser)
    options.add_beam(parser)
    add = parser.add_argument
    add("--top", metavar="K", type=options.whole_number(1), default=1, help="print the K best orders")
    add("--first", metavar="I", type=options.whole_number(0), help="pin this sentence first, counting from 0")
    add("--last", metavar="I", type=options.whole_number(0), help="pin this sentence last, counting from 0")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    records = read_records(args.file, args.format)
    records = checked(records, lambda record: check_pins(args.first, args.last, len(record.sentences), record.where))
    search = {name: getattr(args, name) for name in ("beam", "top", "first", "last")}
    show = show_sentences if args.top == 1 else _show_ranked
    answer_each(args, records, lambda model, each: model.order_many(each, **search), show)


def _show_ranked(result: Ordering) -> str:
    return "\n".join(
        f"# {rank}: probability {each.probability:.3g}\n{show_sentences(each)}"
        for rank, each in enumerate([result, *result.alternatives], 1)
    )
