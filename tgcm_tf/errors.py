"""The errors and warnings that the package raises on purpose."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real


class TgcmError(Exception):
    """Base class of every error that the package raises on purpose."""


class InputError(TgcmError, ValueError):
    """Text, a file or a setting cannot be used. The message names the cause."""


class ModelError(TgcmError, ValueError):
    """A stored model, checkpoint or run folder cannot be opened."""


class ServingError(TgcmError):
    """A server cannot be started, cannot be reached, or did not answer."""


class MissingExtraError(TgcmError, ImportError):
    """A feature needs a library that the base install leaves out."""

    @classmethod
    def of(cls, extra: str, need: str) -> "MissingExtraError":
        """The error that names the command which adds `extra`."""
        return cls(f'{need}. Run: pip install "tgcm-tf[{extra}]"')


class TgcmWarning(UserWarning):
    """The work went on, but rests on a guess or on shortened text."""


def check_format_version(found: object, newest: int, what: str) -> None:
    """Refuses stored data whose format this release does not know."""
    if not isinstance(found, int) or found < 1:
        raise ModelError(f"{what} has no format version, so tgcm-tf did not write it.")
    if found > newest:
        raise ModelError(f"{what} has format version {found}, and this release reads up to {newest}. Upgrade tgcm-tf.")


def check_whole_number(name: str, value: object, least: int = 1) -> None:
    """Refuses a setting that is not a 32-bit integer of `least` or more."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    if int(value) >= 2**31:
        raise InputError(f"{name} must be below 2**31, not {value!r}.")


def check_number(name: str, value: object, least: float = 0.0, below: float = math.inf) -> None:
    """Refuses a setting that is not a number in `[least, below)`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) < below:
        bound = f" and below {below:g}" if below < math.inf else ""
        raise InputError(f"{name} must be a number of {least:g} or more{bound}, not {value!r}.")


def check_flag(name: str, value: object) -> None:
    """Refuses a setting that is not True or False."""
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {value!r}.")


def check_known(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    """Refuses a name that is not among the known ones, and lists those."""
    for name in names:
        if name not in known:
            raise InputError(f"Unknown {kind} {name!r}. Choose from: {', '.join(known)}.")
