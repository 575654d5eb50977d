"""Describing a new order as the fewest sentences to move."""

from collections.abc import Iterable, Sequence

Order = tuple[int, ...]


def placings(count: int) -> list[list[Order]]:
    """For each sentence, the orders made by moving it alone to each position.

    >>> placings(3)[0]
    [(0, 1, 2), (1, 0, 2), (1, 2, 0)]
    """
    rests = ([index for index in range(count) if index != moving] for moving in range(count))
    return [[(*rest[:place], moving, *rest[place:]) for place in range(count)] for moving, rest in enumerate(rests)]


def moved(order: Sequence[int]) -> list[int]:
    """The fewest sentences that must move to make this order. Where two swap, the later one moves.

    >>> moved([0, 3, 1, 2]), moved([1, 0]), moved([2, 1, 0])
    ([3], [1], [1, 2])
    """
    runs: list[list[int]] = []  # the longest rising run that ends at each place
    for index in order:
        runs.append([*_longest([run for run in runs if run[-1] < index]), index])
    return sorted(set(order) - set(_longest(runs)))


def _longest(runs: list[list[int]]) -> list[int]:
    return max([[], *reversed(runs)], key=len)


def combined(orders: Iterable[Sequence[int]], count: int) -> list[int]:
    """Merges several orders into one that makes all their moves, and drops every sentence that any of them drops.

    >>> combined([[0, 2, 3], [1, 2, 3, 0]], 4)
    [2, 3, 0]
    """
    result, kept = list(range(count)), set(range(count))
    for order in orders:
        kept, moving = kept & set(order), moved(order)
        for place, index in enumerate(order):
            if index in moving:
                result.remove(index)
                result.insert(result.index(order[place - 1]) + 1 if place else 0, index)
    return [index for index in result if index in kept]
