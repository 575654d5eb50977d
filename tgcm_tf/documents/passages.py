"""The prose of a document, as the passages that a review reads."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from tgcm_tf.core.caller import warn
from tgcm_tf.core.errors import InputError
from tgcm_tf.corpus.choices import Choices
from tgcm_tf.corpus.labels import hide_labels
from tgcm_tf.corpus.reading import read_items
from tgcm_tf.corpus.records import SILENCER, NoText, Record
from tgcm_tf.corpus.sentences import is_finished, split_sentences

SUFFIXES = ".md", ".markdown", ".mdown", ".qmd", ".rmd", ".html", ".htm", ".xhtml", ".docx", ".txt"
OWN_PAGE = "<!DOCTYPE html><!-- tgcm review -->"  # how the page of a review begins

_NOT_OURS = {"node_modules", "site-packages", "__pycache__"}
_PLACE = re.compile(r"(.*), (?:line|paragraph|row) (\d+)", re.DOTALL)
_SILENCING_LINE = re.compile(rf"\W*{SILENCER.pattern}\W*", SILENCER.flags)


class Passage(NamedTuple):
    """A paragraph, or one item of a list. In a Word file, `line` is the paragraph's number."""

    file: str
    line: int
    sentences: list[str]
    silenced: bool = False

    @property
    def is_prose(self) -> bool:
        """Whether it has several sentences that end as sentences do, unlike an address or a column of names."""
        return len(self.sentences) > 1 and 2 * sum(map(is_finished, self.sentences)) >= len(self.sentences)


def find_documents(paths: Iterable[Any]) -> Iterator[Any]:
    """Each path or, for a folder, the documents in it at any depth."""
    for path in paths:
        if not (isinstance(path, str | os.PathLike) and os.path.isdir(path)):
            yield path
        elif files := sorted(_documents_in(Path(path))):
            yield from files
        else:
            raise InputError(f"{path}: holds no Markdown, Word, HTML or text file.")


def _documents_in(root: Path) -> Iterator[Path]:
    """Hidden ones, Word's lock files and the pages of earlier reviews are left out."""
    for folder, inner, names in os.walk(
        root, onerror=lambda fault: warn(f"Skipped {fault.filename}: {fault.strerror}.")
    ):
        inner[:] = [name for name in inner if not name.startswith(".") and name not in _NOT_OURS]
        for file in (Path(folder, name) for name in names if not name.startswith((".", "~$"))):
            if file.suffix.lower() in SUFFIXES and file.is_file() and not _is_own_page(file):
                yield file


def _is_own_page(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as content:  # the reader says what is wrong
        return content.read(len(OWN_PAGE)) == OWN_PAGE.encode()
    return False


def read_passages(source: Any, choices: Choices) -> Iterator[Passage | InputError]:
    """A document's passages, and the refusal of any part of it that cannot be read. An empty one has none."""
    silenced = False
    try:
        for item in read_items(source, choices):
            if isinstance(item, InputError):
                yield item
            elif _SILENCING_LINE.fullmatch(" ".join(map(str, item.sentences))):  # plain text has no other comment
                silenced = True
                continue
            else:
                yield from _passages(item, silenced or item.silenced)
            silenced = False
    except NoText:
        return
    except InputError as error:
        yield error


def _passages(record: Record, silenced: bool) -> Iterator[Passage | InputError]:
    """A list's items stand alone, since most lists have no order and no thread."""
    if not all(isinstance(sentence, str) for sentence in record.sentences):
        yield InputError(f"{record.where}: every sentence must be a string.")
        return
    silenced |= any(map(SILENCER.search, record.sentences))
    if not record.items:
        with suppress(InputError):  # of labels that an exam could not have
            record = hide_labels(record)
    if record.items or record.written:
        places = record.items or [record.where] * len(record.sentences)
        for where, item in zip(places, record.sentences, strict=True):
            yield Passage(*_place(where), split_sentences(item), silenced)
    elif sentences := [sentence for sentence in record.sentences if sentence.strip()]:
        yield Passage(*_place(record.where), sentences, silenced)


def _place(where: str) -> tuple[str, int]:
    return (found[1], int(found[2])) if (found := _PLACE.match(where)) else (where, 1)
