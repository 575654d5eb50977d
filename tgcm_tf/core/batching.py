"""Batching a stream by count and by size, and looking ahead in one."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, tee, zip_longest
from typing import TypeVar

from tgcm_tf.errors import InputError

Item = TypeVar("Item")


def windows(
    source: Iterable[Item], most: int, size: Callable[[Item], int] = lambda _: 0, most_size: float = math.inf
) -> Iterator[list[Item]]:
    """Lists of up to `most` items and `most_size` in all. If the source refuses an item, those before it come first.

    >>> list(windows(["a", "b", "c", "long", "d"], 2, len, 4))
    [['a', 'b'], ['c'], ['long'], ['d']]
    """
    window: list[Item] = []
    total = 0
    try:
        for item in source:
            added = size(item)
            if window and total + added > most_size:
                yield window
                window, total = [], 0
            window.append(item)
            total += added
            if len(window) == most:
                yield window
                window, total = [], 0
    except InputError:
        yield from filter(None, [window])
        raise
    yield from filter(None, [window])


def with_next(items: Iterable[Item], count: int) -> Iterator[tuple[Item, list[Item]]]:
    """Each item of a stream, with up to `count` that follow it."""
    copies = (islice(copy, skip, None) for skip, copy in enumerate(tee(items, count + 1)))
    return ((item, [each for each in rest if each is not None]) for item, *rest in zip_longest(*copies))
