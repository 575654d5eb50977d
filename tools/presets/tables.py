"""Markdown tables with a row for each corpus."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

Groups = dict[str, list[Any]]


def pooled(by_corpus: Groups) -> Groups:
    """Each corpus's results under its title, and then all of them together."""
    return {f"`{name}`": rows for name, rows in by_corpus.items()} | {"Pooled": list(chain(*by_corpus.values()))}


def print_table(
    headings: Iterable[str], groups: Groups, cells: Callable[[list[Any]], list[str]], corner: str = "Corpus"
) -> None:
    titles = [corner, *headings]
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    print(
        *(f"| {' | '.join([name, *cells(rows)])} |" for name, rows in groups.items()), sep="\n", end="\n\n", flush=True
    )
