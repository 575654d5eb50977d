"""A cache of models' answers and of whole files' reports, in SQLite. A cache that fails only makes a review slower."""

import hashlib
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from tgcm_tf.core.caller import warn

_KEPT_SECONDS = 30 * 24 * 3600
_BATCH = 200  # entries that are written at once


def cache_folder() -> Path:
    """`TGCM_CACHE_DIR`, or else the user's folder for caches."""
    return Path(os.environ.get("TGCM_CACHE_DIR") or user_cache_path("tgcm", appauthor=False))


def digest(files: Iterable[Path]) -> str:
    """A checksum of the files' contents."""
    total = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


class Cache(AbstractContextManager["Cache"]):
    """A key-value store of JSON, which threads and processes may share. An entry expires after 30 days."""

    def __init__(self, folder: Path) -> None:
        self._file, self._lock, self._unwritten = folder / "review.sqlite", threading.Lock(), dict[bytes, str]()
        self._store: sqlite3.Connection | None = None
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # reports quote the user's text
            self._store = sqlite3.connect(self._file, check_same_thread=False)
            self._store.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value TEXT, made REAL)")
        except (OSError, sqlite3.Error) as error:
            self._disable(error)

    def get(self, key: Any) -> Any:
        """The value stored under the key, or None."""
        hashed = _hashed(key)
        with self._lock:
            if hashed in self._unwritten:
                return json.loads(self._unwritten[hashed])
            try:
                row = (
                    self._store and self._store.execute("SELECT value FROM entries WHERE key = ?", [hashed]).fetchone()
                )
                return json.loads(row[0]) if row else None
            except (sqlite3.Error, ValueError) as error:
                self._disable(error)
                return None

    def put(self, key: Any, value: Any) -> None:
        with self._lock:
            self._unwritten[_hashed(key)] = json.dumps(value)
            if len(self._unwritten) >= _BATCH:
                self._write()

    def remembered(self, key: Any, make: Callable[[], Any]) -> Any:
        """The value stored under the key. If there is none, it stores and returns `make()`."""
        if (value := self.get(key)) is None:
            self.put(key, value := make())
        return value

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._write(drop_expired=True)
            if self._store:
                self._store.close()
            self._store = None

    def _write(self, drop_expired: bool = False) -> None:
        rows, self._unwritten = [(key, value, time.time()) for key, value in self._unwritten.items()], {}
        if self._store and rows:
            try:
                with self._store:
                    self._store.executemany("REPLACE INTO entries VALUES (?, ?, ?)", rows)
                    if drop_expired:
                        self._store.execute("DELETE FROM entries WHERE made < ?", [time.time() - _KEPT_SECONDS])
            except sqlite3.Error as error:
                self._disable(error)

    def _disable(self, error: Exception) -> None:
        if self._store:
            with suppress(sqlite3.Error):
                self._store.close()
        self._store = None
        warn(f"{self._file}: the cache is not used ({error}). Delete it, set TGCM_CACHE_DIR, or pass --no-cache.")


def _hashed(key: Any) -> bytes:
    return hashlib.sha256(json.dumps(key).encode()).digest()
