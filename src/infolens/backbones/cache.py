"""Embeddings on disk, so that no image passes through a backbone twice.

The store is one SQLite file, whose locks make it safe for several processes. It holds digests and
numbers: no image, file name or label.
"""

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from infolens.core.arrays import Floats
from infolens.core.notes import Note

FORMAT = 1
"""Part of the file's name. It must rise when an embedding changes its layout or its meaning."""

FOLDER_VARIABLE = "INFOLENS_CACHE"
_MOST_BYTES = 2**30
_SECONDS_FOR_A_LOCK = 30
# The times of use have a table of their own, so that noting a use rewrites no vector.
_TABLES = """
CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS uses (key BLOB PRIMARY KEY, time INTEGER NOT NULL) WITHOUT ROWID;
"""


class EmbeddingCache:
    """Vectors of float32 by key. Past `most_bytes`, those unused for longest are dropped.

    A store that cannot be used only costs time, so it becomes one of the `notes` and no error.
    """

    def __init__(self, folder: Path | None = None, most_bytes: int = _MOST_BYTES) -> None:
        folder = folder or Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("infolens"))
        self.path = folder.expanduser() / f"embeddings-{FORMAT}.sqlite"
        self.notes: list[Note] = []
        self._most_bytes = most_bytes

    def read(self, keys: Sequence[bytes]) -> dict[bytes, Floats]:
        """The vectors of those `keys` that are stored."""
        found: dict[bytes, Floats] = {}
        if self.notes:
            return found
        with self._noting_failure(), self._transaction() as store:
            for key in keys:
                for (vector,) in store.execute("SELECT vector FROM vectors WHERE key = ?", [key]):
                    found[key] = np.frombuffer(vector, "<f4")
            _note_use(store, list(found))
        return found

    def write(self, vectors: Mapping[bytes, Floats]) -> None:
        """Store all of `vectors`, or none of them."""
        if self.notes:
            return
        rows = [(key, vector.astype("<f4").tobytes()) for key, vector in vectors.items()]
        with self._noting_failure(), self._transaction() as store:
            store.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            _note_use(store, list(vectors))
            while _bytes_in_use(store) > self._most_bytes and _drop_oldest_tenth(store):
                pass

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=_SECONDS_FOR_A_LOCK)) as store, store:
            store.executescript(_TABLES)
            store.execute("BEGIN IMMEDIATE")
            yield store

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            message = (
                f"embeddings are not kept for later runs, since {self.path} cannot be used "
                f"({cause}); delete it if it is damaged, or set {FOLDER_VARIABLE} to another folder"
            )
            self.notes.append(Note("cache-unusable", "cache", message))


def _note_use(store: sqlite3.Connection, keys: Sequence[bytes]) -> None:
    now = time.time_ns()
    store.executemany("INSERT OR REPLACE INTO uses VALUES (?, ?)", [(key, now) for key in keys])


def _bytes_in_use(store: sqlite3.Connection) -> int:
    query = (
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count(), pragma_freelist_count(), pragma_page_size()"
    )
    return int(store.execute(query).fetchone()[0])


def _drop_oldest_tenth(store: sqlite3.Connection) -> bool:
    """Make room, and tell whether there was anything to drop."""
    query = "SELECT key FROM uses ORDER BY time LIMIT 1 + (SELECT count(*) FROM uses) / 10"
    oldest = store.execute(query).fetchall()
    store.executemany("DELETE FROM vectors WHERE key = ?", oldest)
    store.executemany("DELETE FROM uses WHERE key = ?", oldest)
    return bool(oldest)
