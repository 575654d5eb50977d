"""The baseline file: known findings that are not reported again. It stores sentences, so their lines may move."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from tgcm_tf.core.files import first_bytes, write_json
from tgcm_tf.errors import InputError
from tgcm_tf.jobs.review.findings import Finding

_MARK, _VERSION = "tgcm_baseline", 1
_FIELDS = "file", "kind", "sentence"

Entry = tuple[str, ...]


def is_baseline(path: Path) -> bool:
    """Whether `Baseline.write` wrote it."""
    return f'"{_MARK}"'.encode() in first_bytes(path)


class Baseline:
    """The entries of a baseline file. Each is a file's path from the baseline's folder, a kind and a sentence."""

    def __init__(self, path: Path, must_exist: bool = True) -> None:
        self._path = path
        self._entries = self._read() if must_exist or is_baseline(path) else Counter[Entry]()

    def without_known(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings that are not in the baseline. Each entry hides one finding, so a second copy is reported."""
        new = []
        for finding in findings:
            self._entries[entry := self._entry(finding)] -= 1
            if self._entries[entry] < 0:
                new.append(finding)
        return new

    def write(self, findings: Iterable[Finding], files: Iterable[str]) -> None:
        """Replaces the entries of `files` with these findings. Other files keep their entries while they exist."""
        reviewed, folder = set(map(self._name, files)), self._path.parent
        kept = (each for each in self._entries.elements() if each[0] not in reviewed and (folder / each[0]).exists())
        entries = [dict(zip(_FIELDS, each, strict=True)) for each in sorted([*kept, *map(self._entry, findings)])]
        write_json(self._path, {_MARK: _VERSION, "findings": entries})

    def _read(self) -> Counter[Entry]:
        try:
            stored = json.loads(self._path.read_bytes())
            if stored[_MARK] == _VERSION:
                return Counter(tuple(str(each[name]) for name in _FIELDS) for each in stored["findings"])
        except FileNotFoundError:
            raise InputError(f"{self._path}: no such baseline. Make it with --write-baseline.") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{self._path}: is not a baseline. Delete it, and use --write-baseline.") from None
        raise InputError(f"{self._path}: is a baseline from a newer release.")

    def _entry(self, finding: Finding) -> Entry:
        return self._name(finding.file), finding.kind, " ".join(finding.sentence.split())

    def _name(self, file: str) -> str:
        return Path(os.path.relpath(os.path.realpath(file), os.path.realpath(self._path.parent))).as_posix()
