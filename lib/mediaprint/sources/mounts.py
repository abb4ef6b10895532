"""Telling a file that was deleted from one whose disk is not mounted.

Each listed file notes the folders above it: their inode numbers, with `m` on those that are mount points.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, repeat
from pathlib import Path

from mediaprint.storage.local import native_path
from mediaprint.storage.store import is_s3


class FolderMarks(dict[str, str | None]):
    """By folder: for example `2/131073m/12`, for /mnt/disk/photos."""

    def of(self, file: str) -> str | None:
        return self[file.rpartition("/")[0]]

    def __missing__(self, folder: str) -> str | None:
        self[folder] = None
        if folder.startswith(("/", "file:///")):
            with suppress(OSError):
                self[folder] = "/".join(filter(None, [self.of(folder), _mark(Path(native_path(folder)))]))
        return self[folder]


def absent_disk(folder: str, marks: str | None, present: Collection[str]) -> str | None:
    """Where a disk that held this folder seems to be missing, leaving aside the folders that are `present`.

    That is a mount point that is one no longer, or an empty folder that is not the one that was listed.
    """
    if is_s3(folder):
        return None
    for path, then in zip(_down_to(folder), chain(marks.split("/") if marks else (), repeat("")), strict=False):
        with suppress(OSError):
            was_unmounted = then.endswith("m") and not os.path.ismount(path)
            if str(path) not in present and (was_unmounted or (_mark(path) != then and _is_empty(path))):
                return str(path)
    return None


def _down_to(folder: str) -> Iterator[Path]:
    path = Path(native_path(folder))
    return reversed([path, *path.parents][:-1])


def _mark(folder: Path) -> str:
    return f"{folder.stat().st_ino}{'m' * os.path.ismount(folder)}"


def _is_empty(folder: Path) -> bool:
    with os.scandir(folder) as names:
        return next(names, None) is None
