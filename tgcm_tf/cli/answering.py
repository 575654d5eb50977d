"""Streaming paragraphs through a model and printing each answer, for `order`, `score`, `insert` and `odd`."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice, tee
from typing import Any

from tgcm_tf.cli import options
from tgcm_tf.cli.console import note, print_error, printable
from tgcm_tf.corpus import Record
from tgcm_tf.corpus.reading import warn_skipped
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.answers import Answer, about, under_instruction
from tgcm_tf.jobs.routing import Router, WrongLanguage

Ask = Callable[[Any, Iterator[Record]], Iterator[Any]]

# In Keras, up to this many paragraphs run op by op, which is over before a graph would have been traced.
_FEW = 3


class Answering:
    """Gives each record to the model for its language. `failed` says whether any was refused on the way."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.router, self.failed = Router(args.model, self._open), False
        self._args, self._few = args, False
        self._noted: set[str | None] = set()

    def results(self, records: Iterable[Record], ask: Ask) -> Iterator[tuple[Record, Any]]:
        """Each record with its result. If the reader stops at a bad record, those before it are still answered."""
        records, ahead, refusal = self.router.with_languages(records), list[Record](), None
        try:
            ahead.extend(islice(records, _FEW + 1))
        except InputError as error:
            refusal = error
        self._few = len(ahead) <= _FEW
        answerable = (record for record in chain(ahead, records) if self._has_model(record))
        for _, group in groupby(answerable, self.router.reroutes):
            first, to_answer, to_pair = tee(group, 3)
            model = self.router.model_for(next(first))
            del first  # or it would hold the whole group in memory
            with self.router.answering():
                yield from ((record, result) for result, record in zip(ask(model, to_answer), to_pair, strict=True))
        if refusal:
            raise refusal

    def refuse(self, error: InputError) -> None:
        """Reports a paragraph that gets no answer."""
        if self._args.skip_invalid:
            warn_skipped(error)
        else:
            print_error(error)
            self.failed = True

    def _has_model(self, record: Record) -> bool:
        try:
            self.router.model_for(record)
        except WrongLanguage as error:
            self.refuse(error)
            return False
        if (said := self.router.describe(record)) and record.language not in self._noted:
            self._noted.add(record.language)
            note(f"{record.where}: answered by {said['model']}, as is any other paragraph in {record.language!r}.")
        return True

    def _open(self, name: str) -> Any:
        model = options.load_model(self._args, name=name)
        if hasattr(model, "run_eagerly"):
            model.run_eagerly = self._few
        return model


def answer_each(
    args: argparse.Namespace,
    records: Iterable[Record],
    ask: Ask,
    describe: Callable[[Record, Any], Answer],
    show: Callable[[Answer], str],
    verbatim: bool = False,
) -> int:
    """Prints each answer as JSON, or as `show` gives it, and returns the exit code.

    If the output is `verbatim` text for other programs, its control characters are escaped only on a terminal.
    """
    answering = Answering(args)
    for number, (record, result) in enumerate(answering.results(records, ask)):
        answer = about(record) | answering.router.describe(record) | describe(record, result)
        if args.json:
            print(json.dumps(answer))
        else:
            text = "\n" * bool(number) + under_instruction(record, show(answer))
            print(text if verbatim and not sys.stdout.isatty() else printable(text))
    return 2 if answering.failed else 0


def one_at_a_time(answer: Callable[[Any, Record], Any]) -> Ask:
    """An `Ask` for a method that has no batched form. It calls `answer(model, record)` for each record."""
    return lambda model, records: (answer(model, record) for record in records)
