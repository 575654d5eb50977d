"""Per-request warnings, pausing and cancellation."""

import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

from tgcm_tf.errors import TgcmWarning

_MOST_WARNINGS = 5
_Value = TypeVar("_Value")


class Abandoned(Exception):
    """Raised to cancel a request's work when its client has stopped waiting."""


@dataclass
class Caller:
    """The state of one server request: its warnings, and whether it is paused or cancelled.

    Attributes:
        gone: Tells whether it has stopped waiting.
        wait_for_turn: Blocks while other requests have priority.
        warnings: The first few that its work gave.
        more_warnings: How many came after those.
        cautioned: The kinds of warning, of those that a model gives once, that it has had.
    """

    gone: Callable[[], bool]
    wait_for_turn: Callable[[], None] = lambda: None
    warnings: list[str] = field(default_factory=list)
    more_warnings: int = 0
    cautioned: set[str] = field(default_factory=set)


CALLER: ContextVar[Caller | None] = ContextVar("caller", default=None)


@contextmanager
def scoped(variable: ContextVar[_Value], value: _Value) -> Iterator[None]:
    """Sets a context variable until the block ends."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def working_for(caller: Caller) -> Iterator[None]:
    """A context in which `warn` and `stop_if_abandoned` apply to this request."""
    with scoped(CALLER, caller):
        stop_if_abandoned()
        yield


def stop_if_abandoned() -> None:
    """Long work calls this between its steps. In a server, it also pauses there while shorter requests run."""
    if caller := CALLER.get():
        caller.wait_for_turn()
        if caller.gone():
            raise Abandoned


def run_steps(steps: Generator[None, None, _Value]) -> _Value:
    """Runs a generator to its end and returns its value. The work can be paused or stopped wherever it yields."""
    try:
        while True:
            stop_if_abandoned()
            next(steps)
    except StopIteration as end:
        return end.value


def warn(message: str, stacklevel: int = 2) -> None:
    """Gives a `TgcmWarning` or, inside a server, adds it to the current request's warnings."""
    if not (caller := CALLER.get()):
        warnings.warn(message, TgcmWarning, stacklevel=stacklevel + 1)
    elif len(caller.warnings) < _MOST_WARNINGS:
        caller.warnings.append(message)
    else:
        caller.more_warnings += 1
