"""Embeddings on disk, so that no example passes through a backbone twice.

The store is diskcache's, which several processes can share. It holds digests and numbers, and no
example or label. Predictions on a cluster are kept there too, with their notes on skipped files.
"""

import os
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

import diskcache
import numpy as np
from platformdirs import user_cache_path

from infolens.core.arrays import Floats
from infolens.core.notes import Note

FORMAT = 2
"""Part of the store's name. It must rise when an embedding changes its layout or its meaning."""

FOLDER_VARIABLE = "INFOLENS_CACHE"
_MOST_BYTES = 2**30
_SECONDS_FOR_A_LOCK = 30
_ONE_THREAD = Lock()  # SQLite would have the others sleep and try again.


class EmbeddingCache:
    """Vectors of float32 by key. Past `most_bytes`, those unused for longest are dropped.

    A store that cannot be used only costs time, so it becomes one of the `notes` and no error.
    """

    def __init__(self, folder: Path | None = None, most_bytes: int = _MOST_BYTES) -> None:
        folder = folder or Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("infolens"))
        self.path = folder.expanduser() / f"embeddings-{FORMAT}"
        self.notes: list[Note] = []
        self._most_bytes = most_bytes

    def read(self, keys: Sequence[bytes]) -> dict[bytes, Floats]:
        """The vectors of those `keys` that are stored and undamaged."""
        return {key: np.frombuffer(value, "<f4") for key, value in self.read_bytes(keys).items()}

    def write(self, vectors: Mapping[bytes, Floats]) -> None:
        """Store all of `vectors`, or none of them."""
        self.write_bytes({key: vector.astype("<f4").tobytes() for key, vector in vectors.items()})

    def read_bytes(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """`read`, for values of any form."""
        found: dict[bytes, bytes] = {}
        if self.notes:
            return found
        with _ONE_THREAD, self._noting_failure(), self._store as store, store.transact():
            for key in keys:
                value = store.get(key)
                if isinstance(value, bytes) and value == _with_checksum(key, value[:-4]):
                    found[key] = value[:-4]
        return found

    def write_bytes(self, values: Mapping[bytes, bytes]) -> None:
        """`write`, for values of any form."""
        if self.notes:
            return
        with _ONE_THREAD, self._noting_failure(), self._store as store:
            with store.transact():
                for key, value in values.items():
                    store.set(key, _with_checksum(key, value))
            store.cull()

    @cached_property
    def _store(self) -> Any:
        self.path.mkdir(parents=True, exist_ok=True)
        return diskcache.Cache(
            self.path,
            _SECONDS_FOR_A_LOCK,
            _RawValues,
            size_limit=self._most_bytes,
            eviction_policy="least-recently-used",
            cull_limit=0,  # Within a transaction, the file does not shrink as rows go.
            sqlite_journal_mode="delete",  # The default, WAL, fails in a home folder on NFS.
        )

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # diskcache reads its settings from the store, unchecked.
            cause = getattr(error, "strerror", None) or str(error) or "it stays locked"
            message = (
                f"embeddings are not kept for later runs, since {self.path} cannot be used "
                f"({cause}); delete it if it is damaged, or set {FOLDER_VARIABLE} to another folder"
            )
            self.notes = [Note("cache-unusable", "cache", message)]


def through_cache(
    items: Mapping[bytes, Any], compute: Callable[[list[Any]], Floats], cache: EmbeddingCache | None
) -> dict[bytes, Floats]:
    """The vector of each of the `items` by its key. Only those that `cache` lacks are computed."""
    known = cache.read(list(items)) if cache else {}
    if missing := [key for key in items if key not in known]:
        fresh = dict(zip(missing, compute([items[key] for key in missing]), strict=True))
        known |= fresh
        if cache:
            cache.write(fresh)
    return known


class _RawValues(diskcache.Disk):  # type: ignore[misc]
    """Keeps bytes in the database. Whatever a row says, nothing is unpickled, opened or deleted."""

    def store(self, value: bytes, read: bool, key: Any = None) -> tuple[int, int, None, bytes]:
        return 0, diskcache.core.MODE_RAW, None, value

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        return value

    def get(self, key: Any, raw: bool) -> Any:
        return key

    def remove(self, file_path: str) -> None:
        pass


def _with_checksum(key: bytes, vector: bytes) -> bytes:
    return vector + zlib.crc32(key + vector).to_bytes(4)
