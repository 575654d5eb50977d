"""Console input and output: errors, warnings, progress bars, exit codes, and silencing TensorFlow's start-up."""

import importlib
import io
import logging
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from types import SimpleNamespace
from typing import Any, TextIO

from tgcm_tf.core.install import require_tensorflow
from tgcm_tf.errors import TgcmError, TgcmWarning

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\udc80-\udc9f]")


def run(command: Callable[[], int | None]) -> int:
    """Runs a command and returns its exit code: its own, or 2 for bad input, with a message and no traceback."""
    code = None
    _prepare_streams()
    with warnings.catch_warnings():
        # Python would otherwise keep the text of every warning, to show it only once.
        warnings.filterwarnings("always", "Skipped ", TgcmWarning)
        warnings.showwarning = lambda message, *_, **__: note(f"warning: {message}")
        try:
            code = command()
            sys.stdout.flush()
        except BrokenPipeError:  # the reader has gone, as `head` does
            _discard(sys.stdout)
        except (KeyboardInterrupt, ImportError, TgcmError, OSError) as error:
            # A compiled module that is interrupted while it loads raises an ImportError.
            stop = error.__cause__ or error.__context__ if isinstance(error, ImportError) else error
            if isinstance(stop, KeyboardInterrupt):
                note(": ".join(["interrupted", *stop.args]))
                code = 130
            elif isinstance(error, TgcmError | OSError):
                print_error(error)
                code = 2
            else:
                raise
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            _discard(stream)
    return code or 0


def _prepare_streams() -> None:
    """A closed stream is reopened on the null device, so that no file takes its number. Output to it still fails."""
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # a locale's may not hold the text


def _discard(stream: TextIO) -> None:
    """Sends the rest of a failed stream nowhere. Python would otherwise fail again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def printable(text: str, keep: str = "\n\t") -> str:
    """The text with its control characters written out, so that it cannot command a terminal.

    >>> print(printable("\\x1b[2Jhello"))
    \\x1b[2Jhello
    """
    return _CONTROL.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def note(message: str) -> None:
    """Prints a line on standard error. If that fails, the command still does its work and keeps its exit code."""
    try:
        print(f"tgcm: {printable(message, keep='')}", file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def print_error(error: object) -> None:
    note(f"error: {error}")


@contextmanager
def progress_bar(total: int, unit: str) -> Iterator[Any]:
    """A tqdm bar on standard error, which shows only once the work has proved long, and in a log only now and then."""
    from tqdm import tqdm

    in_a_log: dict[str, Any] = {"delay": 15, "mininterval": 15, "bar_format": "{n} of {total} {unit}s"}
    in_a_log["file"] = SimpleNamespace(
        write=lambda text: note(text.strip()) if text.strip() else None, flush=lambda: None
    )
    with tqdm(
        total=total, unit=unit, miniters=1, leave=False, **{"delay": 2} if sys.stderr.isatty() else in_a_log
    ) as bar:
        yield bar


def print_above(bar: Any, text: str) -> None:
    """Prints a report on standard output, clear of the bar. The work goes on if nobody reads it, for its exit code."""
    if sys.stdout.isatty() and sys.stderr.isatty() and bar is not None and bar.last_print_n:
        bar.clear()
    try:
        print(printable(text), flush=True)
    except BrokenPipeError:
        _discard(sys.stdout)


def print_bytes(content: bytes, encoding: str) -> None:
    """Prints a file's content as it is or, on a terminal, as text that cannot command it."""
    if sys.stdout.isatty():
        print(printable(content.decode(encoding, "replace").replace("\r\n", "\n")), end="")
    else:
        sys.stdout.buffer.write(content)


@contextmanager
def progress_on_stderr() -> Iterator[None]:
    """Sends the package's log, and the progress that Keras prints, to standard error."""
    log, handler = logging.getLogger("tgcm_tf"), logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        log.removeHandler(handler)
        log.propagate = True


def import_tensorflow_quietly() -> None:
    """Imports TensorFlow without its start-up messages, unless TF_CPP_MIN_LOG_LEVEL asks for them."""
    require_tensorflow()
    os.environ["KERAS_BACKEND"] = "tensorflow"  # whatever the user's other programs run on
    if "tensorflow" in sys.modules or os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "3":
        return
    # Some messages come from C++ before any log level applies, so the descriptor itself is redirected.
    terminal = os.dup(2)
    with tempfile.TemporaryFile() as held:
        os.dup2(held.fileno(), 2)
        try:
            importlib.import_module("tensorflow").config.list_physical_devices()
        except BaseException:
            held.seek(0)
            os.write(terminal, held.read())
            raise
        finally:
            os.dup2(terminal, 2)
            os.close(terminal)
    for name in ("tensorflow", "absl"):
        logging.getLogger(name).setLevel(logging.ERROR)
