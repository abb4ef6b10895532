"""Where bytes live: this machine's file system or S3, behind one interface."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import BinaryIO, NamedTuple, Protocol
from urllib.parse import urlsplit

from mediaprint.errors import MediaprintError

LAKE_MARKER = "mediaprint.json"


class Entry(NamedTuple):
    """A file, or a folder when `size` is None."""

    path: str
    size: int | None = None
    modified_ns: int = 0
    stamp: str = ""  # changes when the content does
    object_id: str = ""  # equal for links to one physical object
    link_name: str = ""  # the name under which a folder listed it, if that is a link

    @property
    def name(self) -> str:
        return self.link_name or self.path.rpartition("/")[2]


class Store(Protocol):
    """Every method raises OSError, and FileNotFoundError for a missing path."""

    def canonical(self, path: str) -> str: ...
    def stat(self, path: str) -> Entry: ...
    def children(self, folder: str) -> Iterator[Entry]: ...
    def open(self, path: str) -> BinaryIO: ...
    def read(self, path: str, offset: int = 0, size: int | None = None) -> bytes: ...
    def create(self, path: str) -> AbstractContextManager[BinaryIO]: ...  # appears whole or not at all
    def delete_folder(self, folder: str) -> None: ...
    def spark_uri(self, path: str) -> str: ...


def is_s3(path: object) -> bool:
    return str(path).lower().startswith(("s3://", "s3a://"))


def store_of(path: str) -> Store:
    if is_s3(path):
        from mediaprint.storage.s3 import S3Store

        return S3Store()
    if not path.startswith(("/", "file:")) and "://" in path:
        raise MediaprintError(f"{urlsplit(path).scheme}:// is not supported: use a mounted folder, file:// or s3://.")
    from mediaprint.storage.local import LocalStore

    return LocalStore()


def canonical(path: object) -> str:
    """The one spelling of a path: absolute, links resolved, s3:// for S3."""
    if not str(path):
        raise MediaprintError("A path is empty.")
    return store_of(str(path)).canonical(str(path))


def spark_uri(path: object) -> str:
    return store_of(str(path)).spark_uri(canonical(path))


def find(path: str) -> Entry | None:
    try:
        return store_of(path).stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def write_bytes(path: str, data: bytes) -> None:
    with store_of(path).create(path) as file:
        file.write(data)


def literal_uri(path: object) -> str:
    """For Spark's file readers, which take every path as a glob. Delta's does not."""
    return re.sub(r"([\\{}\[\]*?])", r"\\\1", spark_uri(path))
