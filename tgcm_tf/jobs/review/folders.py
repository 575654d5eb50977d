"""Finding the documents in a folder, except those that `.gitignore` or the settings exclude."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pathspec import GitIgnoreSpec

from tgcm_tf.corpus.markup.document import Skipped
from tgcm_tf.corpus.names import DOCUMENTS, UNREAD_DOCUMENTS
from tgcm_tf.corpus.text.lines import STANDARD_INPUT
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.review.page import is_review_page

OTHER_FILE, EXCLUDED = "of another file type", "excluded"
COMMENTED_COPY = ".review.docx"  # how the name of a Word file's copy with comments ends

_THIRD_PARTY = {"node_modules", "site-packages", "__pycache__"}


class Patterns(NamedTuple):
    """Patterns in the syntax of `.gitignore`, and the folder that they start from."""

    folder: Path
    spec: GitIgnoreSpec

    def excludes(self, path: Any) -> bool | None:
        """True if a pattern excludes the path, False if one with `!` includes it again, and None if none matches."""
        for whole in Path(os.path.abspath(path)), Path(os.path.realpath(path)):
            if whole != self.folder and whole.is_relative_to(self.folder):
                name = whole.relative_to(self.folder).as_posix() + "/" * os.path.isdir(path)
                return self.spec.check_file(name).include
        return None


def find_documents(paths: Iterable[Any], exclude: Patterns | None = None) -> Iterator[Any]:
    """Each path or, for a folder, the documents in it at any depth, each of them once.

    It yields a `Skipped` for each other file, and an `InputError` for whatever may hold prose and cannot be read.
    `exclude` also applies to `paths` themselves. `.gitignore` applies only to what is found inside a folder.
    """
    search = _Search(exclude)
    for path in paths:
        if not isinstance(path, str | os.PathLike) or path == STANDARD_INPUT:
            yield path
        elif exclude and exclude.excludes(path):
            yield Skipped(EXCLUDED)
        elif not os.path.isdir(path):
            yield from [path] if search.is_new(path) else []
        elif search.is_new(path):
            found = list(search.walk(Path(path), _ignores_above(path)))
            yield from found
            if all(each == Skipped(OTHER_FILE) for each in found) and len(search.seen) == 1:
                yield InputError(f"{path}: holds no document in a format that is read.")


class _Search:
    def __init__(self, exclude: Patterns | None) -> None:
        self._exclude, self.seen = exclude, set[Any]()

    def is_new(self, path: Any) -> bool:
        """Whether the path is met for the first time. Links can lead to a file twice, or to a folder above."""
        is_new = (real := os.path.realpath(path)) not in self.seen
        self.seen.add(real)
        return is_new

    def walk(self, folder: Path, ignores: list[Patterns]) -> Iterator[Path | Skipped | InputError]:
        """Yields a folder's documents, except hidden files, Word's lock files and earlier reviews' output."""
        try:
            entries = sorted(folder.iterdir())
        except OSError as error:
            yield InputError(f"{folder}: cannot be read: {error.strerror}.")
            return
        ignores = [*_gitignore(folder), *ignores]
        for entry in entries:
            suffix = entry.suffix.lower()
            if entry.name.startswith((".", "~$")) or entry.name.endswith(COMMENTED_COPY) or entry.name in _THIRD_PARTY:
                continue
            if (self._exclude and self._exclude.excludes(entry)) or _is_ignored(entry, ignores):
                yield Skipped(EXCLUDED)
            elif os.path.isdir(entry):
                yield from self.walk(entry, ignores) if self.is_new(entry) else ()
            elif not os.path.exists(entry) and (not suffix or suffix in DOCUMENTS):
                cause = "It is a broken or looping link, or its folder is closed to you."
                yield InputError(f"{entry}: cannot be read. {cause}")
            elif suffix not in (*DOCUMENTS, *UNREAD_DOCUMENTS) or not os.path.isfile(entry):
                yield Skipped(OTHER_FILE)
            elif self.is_new(entry) and not is_review_page(entry):
                yield entry


def _is_ignored(path: Any, ignores: list[Patterns]) -> bool:
    """Whether Git ignores the path. The nearest `.gitignore` with a matching pattern decides."""
    return next((answer for each in ignores if (answer := each.excludes(path)) is not None), False)


def _ignores_above(folder: Any) -> list[Patterns]:
    """The `.gitignore` patterns of the parents, up to the repository's root, or none if they ignore this folder."""
    whole = Path(os.path.abspath(folder))
    root = next((each for each in (whole, *whole.parents) if os.path.exists(each / ".git")), whole)
    ignores = [found for each in whole.parents if each.is_relative_to(root) for found in _gitignore(each)]
    return [] if _is_ignored(whole, ignores) else ignores


def _gitignore(folder: Path) -> list[Patterns]:
    """The patterns in the folder's `.gitignore`, if it has one. As in Git, an invalid line is skipped."""
    patterns: list[Any] = []
    with suppress(OSError):
        for line in (folder / ".gitignore").read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines():
            with suppress(ValueError):
                patterns += GitIgnoreSpec.from_lines([line]).patterns
    return [Patterns(Path(os.path.abspath(folder)), GitIgnoreSpec(patterns))] if patterns else []
