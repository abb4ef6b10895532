"""Replacing a file by a reflink or hard link to its identical keeper, in one step."""

import errno
import fcntl
import os
import sys
from pathlib import Path

from mediaprint.pipelines.apply.attributes import Attributes, attributes_of, give_attributes, local
from mediaprint.pipelines.apply.moving import sync, unfinished
from mediaprint.storage.store import is_s3

FICLONE = 0x40049409  # from linux/fs.h; `fcntl` names it from Python 3.12


def link(path: str, keeper_path: str, attributes: Attributes) -> None:
    """A reflink stays a file of its own, with its own times and mode, so it is tried first. Raises OSError."""
    if is_s3(path) or is_s3(keeper_path):
        raise OSError("S3 has no links")
    keeper = local(keeper_path).resolve()
    with unfinished(local(path)) as partial:
        if _reflinked(keeper, partial):
            sync(partial)
            give_attributes(partial, attributes)
        else:
            _hard_link(keeper, partial, attributes, attributes_of(keeper_path))
        partial.replace(local(path))


def _reflinked(keeper: Path, partial: Path) -> bool:
    if sys.platform != "linux":
        return False
    partial.touch(0o600)
    with keeper.open("rb") as original, partial.open("wb") as clone:
        try:
            fcntl.ioctl(clone, FICLONE, original.fileno())
        except OSError:
            partial.unlink()
            return False
    return True


def _hard_link(keeper: Path, partial: Path, own: Attributes, keepers: Attributes) -> None:
    if (own["mode"], own["owner"]) != (keepers["mode"], keepers["owner"]):
        raise OSError("a hard link would give it its keeper's owner and mode, which differ")
    if own["extended"].items() - keepers["extended"].items():
        raise OSError("a hard link would lose its extended attributes")
    try:
        os.link(keeper, partial)
    except OSError as error:
        if error.errno == errno.EXDEV:
            raise OSError("its keeper is on another file system") from None
        raise
