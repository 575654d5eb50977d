"""How commands talk: one-line errors and warnings, exit codes, and a quiet TensorFlow."""

import importlib
import io
import logging
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from tgcm_tf.core.errors import TgcmError, TgcmWarning
from tgcm_tf.core.install import require_tensorflow


def run(command: Callable[[], int | None]) -> int:
    """Runs a command and returns its exit code: its own, or 2 for bad input, with a message and no traceback."""
    code = None
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # a locale's may not hold the text
    with warnings.catch_warnings():
        # Python would otherwise keep the text of every warning, to show it only once.
        warnings.filterwarnings("always", "Skipped ", TgcmWarning)
        warnings.showwarning = lambda message, *_, **__: print(f"tgcm: warning: {message}", file=sys.stderr)
        try:
            code = command()
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (TgcmError, OSError) as error:
            print_error(error)
            return 2
        except KeyboardInterrupt as stop:
            print(": ".join(["tgcm: interrupted", *stop.args]), file=sys.stderr)
            return 130
    return code or 0


def print_error(error: object) -> None:
    print(f"tgcm: error: {error}", file=sys.stderr)


@contextmanager
def progress_bar(total: int, unit: str) -> Iterator[Any]:
    """A tqdm bar on standard error, which shows only once the work has proved long, and in a log only now and then."""
    from tqdm import tqdm

    in_a_log = {"delay": 15, "mininterval": 15, "bar_format": "tgcm: {n} of {total} {unit}s\n"}
    with tqdm(
        total=total, unit=unit, miniters=1, leave=False, **{"delay": 2} if sys.stderr.isatty() else in_a_log
    ) as bar:
        yield bar


def print_above(bar: Any, text: str) -> None:
    """Prints on standard output, clear of the bar."""
    if sys.stdout.isatty() and sys.stderr.isatty() and bar.last_print_n:
        bar.clear()
    print(text, flush=True)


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
