"""What `order`, `score` and `insert` share: paragraphs stream through a model, and each answer is printed."""

import argparse
import json
from collections.abc import Callable, Iterator
from itertools import chain, islice, tee
from typing import TYPE_CHECKING, Any

from tgcm_tf.cli import options
from tgcm_tf.corpus.paragraphs import Record
from tgcm_tf.errors import InputError
from tgcm_tf.results import Insertion, Ordering

if TYPE_CHECKING:
    from tgcm_tf.models import OrderingModel

# Up to this many paragraphs run op by op, which is over before a graph would have been traced.
_FEW = 3


def checked(records: Iterator[Record], check: Callable[[Record], object]) -> Iterator[Record]:
    """Runs a check on each record as it passes."""
    for record in records:
        check(record)
        yield record


def answer_each(
    args: argparse.Namespace,
    records: Iterator[Record],
    answer: Callable[["OrderingModel", Iterator[list[str]]], Iterator[Any]],
    show: Callable[[Any], str],
) -> None:
    """Prints each answer as JSON, or as `show` gives it. The paragraphs before a refused one are still answered."""
    ahead = [next(records)]  # a bad file is refused before the wait for the model
    refusal = None
    try:
        ahead.extend(islice(records, _FEW))
    except InputError as error:
        refusal = error
    model = options.load_model(args)
    model.run_eagerly = len(ahead) <= _FEW
    to_answer, to_print = tee(chain(ahead, records))
    results = answer(model, (record.sentences for record in to_answer))
    for number, (result, record) in enumerate(zip(results, to_print, strict=True)):
        if args.json:
            known = {} if record.id is None else {"id": record.id}
            print(json.dumps({**known, **result.to_dict()}))
        else:
            print(f"\n{show(result)}" if number else show(result))
    if refusal:
        raise refusal


def one_line(sentence: str) -> str:
    """The sentence with its line breaks as spaces, and otherwise as it came."""
    return " ".join(sentence.splitlines())


def show_sentences(result: Ordering | Insertion) -> str:
    """A sentence a line."""
    return "\n".join(map(one_line, result.sentences))
