"""Checks of arguments and format versions. Each raises an error that names the value."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real

from tgcm_tf.errors import InputError, ModelError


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


def check_number(name: str, value: object, below: float = math.inf) -> None:
    """Refuses a setting that is not a number in `[0, below)`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < below:
        bound = f" and below {below:g}" if below < math.inf else ""
        raise InputError(f"{name} must be a number of 0 or more{bound}, not {value!r}.")


def check_flag(name: str, value: object) -> None:
    """Refuses a setting that is not True or False."""
    if not isinstance(value, bool):
        raise InputError(f"{name} must be true or false, not {value!r}.")


def check_known(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    """Refuses a name that is not among the known ones, and lists those."""
    for name in names:
        if name not in known:
            raise InputError(f"Unknown {kind} {name!r}. Choose from: {', '.join(known)}.")
