"""Put each paragraph's sentences in order."""

import argparse
import json
from itertools import chain, tee

from tgcm_tf.cli import options
from tgcm_tf.corpus import read_records
from tgcm_tf.corpus.lines import STANDARD_INPUT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", default=STANDARD_INPUT, help="default: standard input")
    options.add_model(parser)
    options.add_format(parser)
    options.add_beam(parser)
    parser.add_argument("--json", action="store_true", help="print an object a paragraph")


def run(args: argparse.Namespace) -> None:
    stream = read_records(args.file, args.format)
    first = next(stream)  # a bad file is refused before the wait for the model
    model = options.load_model(args)
    to_order, to_print = tee(chain([first], stream))
    results = model.order_many((record.sentences for record in to_order), beam=args.beam)
    for number, (result, record) in enumerate(zip(results, to_print, strict=True)):
        if args.json:
            known = {} if record.id is None else {"id": record.id}
            print(json.dumps({**known, **result.to_dict()}))
        else:
            if number:
                print()
            print("\n".join(" ".join(sentence.splitlines()) for sentence in result.sentences))
