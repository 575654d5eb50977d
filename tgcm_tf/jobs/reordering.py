"""Ordering a whole Markdown document, for the command and the page."""

from collections.abc import Iterable, Iterator
from typing import Any

from tgcm_tf.core.caller import warn
from tgcm_tf.corpus.markup.document import Document
from tgcm_tf.corpus.markup.rewriting import Move, rewrite, with_fragments_pinned
from tgcm_tf.corpus.reading import Check, checked
from tgcm_tf.corpus.records import Item, attempt
from tgcm_tf.errors import InputError


def movable(document: Document, check: Check) -> Iterator[Item]:
    """Each paragraph or list that has an order, or its refusal."""
    for item in document.records():
        if isinstance(item, InputError):
            yield item
        elif len(item.sentences) > 1:
            yield attempt(checked, with_fragments_pinned(item), check)


def reordered(document: Any, moves: Iterable[Move]) -> bytes:
    """The file with these records in their new orders. It warns of each whose markup keeps it as it is."""
    output, stayed = rewrite(document, moves)
    for record in stayed:
        warn(f"{record.where}: left as it is, since a new order would break its markup. --json gives that order.")
    return output
