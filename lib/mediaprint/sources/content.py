"""The bytes of a listed file, be it a plain file, a tar member or a cell of a Parquet file."""

from __future__ import annotations

import io
import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, BinaryIO, TypeVar

from blake3 import blake3

from mediaprint.errors import StoreError
from mediaprint.storage.ranges import RangeFile
from mediaprint.storage.store import canonical, find, is_s3, store_of

T = TypeVar("T")
U = TypeVar("U")
# What is needed to read a listed file again. `position` is a tar member's offset or a Parquet row's number.
LOCATION = ("path", "container", "position", "size", "stamp")
IN_MEMORY_BYTES = 8 << 20  # larger files are read by range
OVERLAPPED_READS = 16
GZIP_SUFFIXES = (".tar.gz", ".tgz")
TAR_SUFFIXES = (".tar", *GZIP_SUFFIXES)


class Content:
    """One listed file. A failure of the store is a StoreError, whatever a decoder made of it."""

    def __init__(self, location: Mapping[str, Any]) -> None:
        self.location = location
        self._loaded: bytes | OSError | None = None

    def preload(self) -> Content:
        """Fetch a small file whole. Safe in a thread."""
        path, container, size = self.location["path"], self.location["container"], self.location["size"]
        if self._loaded is None and size <= IN_MEMORY_BYTES and not self._is_sequential():
            try:
                span = (self.location["position"], size) if container else ()
                self._loaded = store_of(path).read(container or path, *span)
            except OSError as error:
                self._loaded = error
        return self

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        self.preload()
        path, container = self.location["path"], self.location["container"]
        try:
            if isinstance(self._loaded, OSError):
                raise self._loaded
            if container and self._is_sequential():
                self._loaded = self._read_sequential(container)
            whole = None if self._loaded is not None else store_of(path).open(container or path)
        except (OSError, EOFError, zlib.error) as error:
            raise StoreError(read_failure(error)) from None
        if whole is None:
            yield io.BytesIO(self._loaded or b"")
            return
        window = _Window(whole, self.location["position"] or 0)
        try:
            yield io.BufferedReader(RangeFile(window.read, self.location["size"]), 1 << 16)
        finally:
            whole.close()
            if window.failure:
                raise StoreError(read_failure(window.failure)) from None

    def _is_sequential(self) -> bool:
        """Read through one cached handle, so not from several threads."""
        return bool(self.location["container"]) and not self.location["container"].lower().endswith(".tar")

    def _read_sequential(self, container: str) -> bytes:
        if container.lower().endswith(GZIP_SUFFIXES):
            archive = _open_gzip(container, self.location["stamp"], threading.get_ident())
            archive.seek(self.location["position"])
            return archive.read(self.location["size"])
        from mediaprint.sources.parquet_cells import read_cell

        return read_cell(self.location)


def media_id_of(file: BinaryIO) -> str:
    """The first 128 bits of the content's BLAKE3 hash."""
    file.seek(0)
    digest = blake3()
    while block := file.read(4 << 20):
        digest.update(block)
    file.seek(0)
    return digest.hexdigest(16)


def is_unchanged(location: Mapping[str, Any]) -> bool:
    """Whether the file is still there, not as a link, and with the size and time or ETag that it was listed with."""
    path = location["container"] or location["path"]
    try:
        entry = find(path)
    except OSError:
        return False
    return entry is not None and entry.stamp == location["stamp"].partition("#")[0] and canonical(path) == path


def load_ahead(locations: Sequence[Mapping[str, Any]]) -> Iterator[Content]:
    """Contents in order. Remote ones are fetched several at a time, so that latency does not idle the core."""
    contents = map(Content, locations)
    return overlapped(Content.preload, contents) if any(is_s3(row["path"]) for row in locations) else contents


def overlapped(function: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """`map` with a bounded number of calls under way."""
    with ThreadPoolExecutor(OVERLAPPED_READS) as pool:
        pending: deque[Any] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * OVERLAPPED_READS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def read_failure(error: Exception) -> str:
    return f"could not be read: {getattr(error, 'strerror', None) or error}"


@lru_cache(maxsize=8)
def _open_gzip(path: str, stamp: str, thread: int) -> BinaryIO:
    from mediaprint.sources.tar_shards import tar_stream

    return tar_stream(path, store_of(path).open(path))


class _Window:
    """A file from `start` on. It remembers a failed read, which a decoder would report as damage."""

    def __init__(self, file: BinaryIO, start: int) -> None:
        self.file, self.start = file, start
        self.failure: OSError | None = None

    def read(self, offset: int, size: int) -> bytes:
        try:
            self.file.seek(self.start + offset)
            return self.file.read(size)
        except OSError as error:
            self.failure = error
            return b""
