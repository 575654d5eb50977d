"""What `order`, `score`, `insert` and `odd` share: paragraphs stream through a model, and each answer is printed."""

import argparse
import json
from collections.abc import Callable, Iterator
from itertools import chain, islice, tee
from typing import Any

from tgcm_tf.cli import options
from tgcm_tf.core.errors import InputError
from tgcm_tf.corpus import Record
from tgcm_tf.documents.answers import Answer, about

# In Keras, up to this many paragraphs run op by op, which is over before a graph would have been traced.
_FEW = 3


def answer_each(
    args: argparse.Namespace,
    records: Iterator[Record],
    ask: Callable[[Any, Iterator[Record]], Iterator[Any]],
    describe: Callable[[Record, Any], Answer],
    show: Callable[[Answer], str],
) -> None:
    """Prints each answer as JSON, or as `show` gives it. The paragraphs before a refused one are still answered."""
    refusal = None
    ahead = [next(records)]  # a bad file is refused before the wait for the model
    try:
        ahead.extend(islice(records, _FEW))
    except InputError as error:
        refusal = error
    model = options.load_model(args)
    if hasattr(model, "run_eagerly"):
        model.run_eagerly = len(ahead) <= _FEW
    to_answer, to_print = tee(chain(ahead, records))
    for number, (result, record) in enumerate(zip(ask(model, to_answer), to_print, strict=True)):
        answer = describe(record, result)
        if args.json:
            print(json.dumps(about(record) | answer))
        else:
            print(f"\n{show(answer)}" if number else show(answer))
    if refusal:
        raise refusal


def one_line(sentence: str) -> str:
    """The sentence with its line breaks as spaces, and otherwise as it came."""
    return " ".join(sentence.splitlines())


def show_sentences(answer: Answer) -> str:
    """A sentence a line, and then any labels."""
    labels = [" ".join(answer["labels"])] if "labels" in answer else []
    return "\n".join([*map(one_line, answer["sentences"]), *labels])
