"""Telling a file that was deleted from one whose disk is not mounted.

Each listed file notes the folders above it: their inode numbers, with `m` on those that are mount points.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from mediaprint.storage.local import native_path
from mediaprint.storage.store import is_s3


def folder_marks(folder: str) -> str | None:
    """For example `2/131073m/12`, for /mnt/disk/photos."""
    with suppress(OSError):
        return None if is_s3(folder) else "/".join(map(_mark, _down_to(folder)))
    return None


def absent_disk(folder: str, marks: str | None) -> str | None:
    """Where a disk that held this folder seems to be missing.

    That is a mount point that is one no longer, or an empty folder that is not the one that was listed.
    """
    if is_s3(folder):
        return None
    for path, then in zip_longest(_down_to(folder), marks.split("/") if marks else (), fillvalue=""):
        if then.endswith("m") and not os.path.ismount(path):
            return str(path)
        with suppress(FileNotFoundError, NotADirectoryError):
            if _mark(Path(path)) != then and _is_empty(Path(path)):
                return str(path)
    return None


def _down_to(folder: str) -> Iterator[Path]:
    path = Path(native_path(folder))
    return reversed([path, *path.parents][:-1])


def _mark(folder: Path) -> str:
    return f"{folder.stat().st_ino}{'m' * os.path.ismount(folder)}"


def _is_empty(folder: Path) -> bool:
    with suppress(PermissionError), os.scandir(folder) as names:
        return next(names, None) is None
    return False
