"""Whoever waits for the work in this thread: where its warnings go, and whether it is still wanted."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from tgcm_tf.core.errors import TgcmWarning

_MOST_WARNINGS = 5


class Abandoned(Exception):
    """The caller has gone, so its work stops."""


@dataclass
class Caller:
    """A server's caller.

    Attributes:
        gone: Tells whether it has stopped waiting.
        warnings: The first few that its work gave.
        cautioned: The kinds of warning, of those that a model gives once, that it has had.
    """

    gone: Callable[[], bool]
    warnings: list[str] = field(default_factory=list)
    cautioned: set[str] = field(default_factory=set)


CALLER: ContextVar[Caller | None] = ContextVar("caller", default=None)


@contextmanager
def working_for(caller: Caller) -> Iterator[None]:
    """Inside it, `warn` and `stop_if_abandoned` turn to this caller."""
    token = CALLER.set(caller)
    try:
        stop_if_abandoned()
        yield
    finally:
        CALLER.reset(token)


def stop_if_abandoned() -> None:
    """Long work calls this between its steps."""
    if (caller := CALLER.get()) and caller.gone():
        raise Abandoned


def warn(message: str, stacklevel: int = 2) -> None:
    """Says that the work rests on a guess, or left something out."""
    if not (caller := CALLER.get()):
        warnings.warn(message, TgcmWarning, stacklevel=stacklevel + 1)
    elif len(caller.warnings) < _MOST_WARNINGS:
        caller.warnings.append(message)
