"""Put each paragraph's sentences in order."""

import argparse
from collections.abc import Iterator
from itertools import chain
from typing import Any

from tgcm_tf.cli import options
from tgcm_tf.cli.answering import answer_each, show_sentences
from tgcm_tf.core.results import Ordering
from tgcm_tf.core.search import Search
from tgcm_tf.corpus import Record
from tgcm_tf.documents.answers import Answer, describe_order, pinned


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input(parser)
    options.add_model_and_engine(parser)
    options.add_beam(parser)
    options.add_aim(parser)
    add = parser.add_argument
    add("--top", metavar="K", type=options.whole_number(1), default=1, help="print the K best orders")
    add("--first", metavar="I", type=options.whole_number(0), help="pin this sentence first, counting from 0")
    add("--last", metavar="I", type=options.whole_number(0), help="pin this sentence last, counting from 0")
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    search = Search(args.beam, args.aim, args.top)

    def ask(model: Any, records: Iterator[Record]) -> Iterator[Ordering]:
        questions = ((record.sentences, record.first, record.last) for record in records)
        return model.order_pinned(questions, beam=args.beam, aim=args.aim, top=args.top)

    records = options.read(args, check=lambda record: pinned(record, args.first, args.last, search))
    first = next(records)
    if first.block and not args.json and args.top == 1:
        from tgcm_tf.corpus.markdown import rewrite  # slow to import

        document = [first, *records]
        results = ask(options.load_model(args), iter(document))
        print(rewrite([(record, result.order) for record, result in zip(document, results, strict=True)]), end="")
    else:
        answer_each(args, chain([first], records), ask, describe_order, show_sentences if args.top == 1 else _ranked)


def _ranked(answer: Answer) -> str:
    return "\n".join(
        f"# {rank}: probability {each['probability']:.3g}\n{show_sentences(each)}"
        for rank, each in enumerate([answer, *answer["alternatives"]], 1)
    )
