"""Put each paragraph's sentences in order."""

import argparse
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from tgcm_tf.cli import options
from tgcm_tf.cli.answering import Answering, Ask, answer_each
from tgcm_tf.cli.console import print_bytes
from tgcm_tf.core.results import Ordering
from tgcm_tf.core.search import Search
from tgcm_tf.corpus import Record
from tgcm_tf.corpus.formats import as_items, read_content
from tgcm_tf.corpus.markup.document import Document
from tgcm_tf.corpus.reading import Check, valid_records
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.answers import Answer, describe_order, pinned, show_sentences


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


def run(args: argparse.Namespace) -> int:
    search = Search(args.beam, args.aim, args.top)

    def ask(model: Any, records: Iterator[Record]) -> Iterator[Ordering]:
        questions = ((record.sentences, record.first, record.last) for record in records)
        return model.order_pinned(questions, beam=args.beam, aim=args.aim, top=args.top)

    def check(record: Record) -> Record:
        return pinned(record, args.first, args.last, search)

    content = read_content(args.file, options.choices(args), args.split)
    first = list(islice(content, 1))
    if first and isinstance(first[0], Document) and first[0].can_be_rewritten and not args.json and args.top == 1:
        return _print_document(args, first[0], ask, check)
    records = valid_records(as_items(chain(first, content)), args.file, args.split, args.skip_invalid, check)
    return answer_each(args, records, ask, describe_order, show_sentences if args.top == 1 else _ranked, verbatim=True)


def _print_document(args: argparse.Namespace, document: Document, ask: Ask, check: Check) -> int:
    """Prints the whole of a Markdown file. A paragraph that cannot be ordered is reported, and stays as it is."""
    from tgcm_tf.jobs.reordering import movable, reordered  # slow to import

    answering, records = Answering(args), []
    for item in movable(document, check):
        if isinstance(item, InputError):
            answering.refuse(item)
        else:
            records.append(item)
    output = reordered(document, [(record, found.order) for record, found in answering.results(records, ask)])
    print_bytes(output, document.source.encoding if document.source else "utf-8")
    return 2 if answering.failed else 0


def _ranked(answer: Answer) -> str:
    return "\n".join(
        f"# {rank}: probability {each['probability']:.3g}\n{show_sentences(each)}"
        for rank, each in enumerate([answer, *answer["alternatives"]], 1)
    )
