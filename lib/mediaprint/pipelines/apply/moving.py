"""Moving one file between any two places. At every moment it is whole in at least one, and nothing is replaced."""

import errno
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mediaprint.pipelines.apply.attributes import Attributes, give_attributes, local
from mediaprint.sources.content import media_id_of
from mediaprint.storage import s3
from mediaprint.storage.store import canonical, find, is_s3, store_of

LARGEST_PLAIN_COPY = 5 << 30  # S3 copies a larger object only in parts
TAKEN = "another file is in its place"


def move(source: str, target: str, media_id: str, attributes: Attributes) -> None:
    """Also finishes a move that was interrupted. Raises OSError, after which `source` is still there."""
    if exists(target):
        # A link to the source has its content too, but would not outlive it.
        if canonical(target) != target or not media_id == content_id(target) == content_id(source):
            raise FileExistsError(errno.EEXIST, TAKEN)
        delete(source)
    elif is_s3(source) or is_s3(target) or not _renamed(local(source), local(target), attributes):
        before = find(source)
        _copy(source, target, media_id, attributes)
        try:
            if find(source) != before:
                raise OSError("it changed while it was copied")
            delete(source)
        except OSError:
            if find(source):
                delete(target)
            raise


def exists(path: str) -> bool:
    """A link that leads nowhere takes up its name too. On S3, a key and a prefix can share one."""
    if is_s3(path):
        return (entry := find(path)) is not None and entry.size is not None
    return os.path.lexists(local(path))


def content_id(path: str) -> str:
    with store_of(path).open(path) as file:
        return media_id_of(file)


def delete(path: str) -> None:
    if is_s3(path):
        with s3.as_os_errors(path):
            s3.client().delete_object(**s3.address(path))
    else:
        local(path).unlink()


def write_durably(path: str, data: bytes) -> None:
    if is_s3(path):
        with s3.as_os_errors(path):
            s3.client().put_object(**s3.address(path), Body=data)
        return
    with unfinished(local(path)) as partial:
        partial.write_bytes(data)
        sync(partial)
        partial.replace(local(path))


@contextmanager
def unfinished(target: Path) -> Iterator[Path]:
    """A free name beside `target`. It is the same in every run, so that the next one clears up after a kill."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial_name(target)
    partial.unlink(missing_ok=True)
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)


def clear_unfinished(path: str) -> None:
    if not is_s3(path):
        with suppress(OSError):
            _partial_name(local(path)).unlink()


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _partial_name(target: Path) -> Path:
    return target.with_name(f".mediaprint-{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]}.partial")


def _renamed(source: Path, target: Path, attributes: Attributes) -> bool:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        _rename_to_free_name(source, target)
    except OSError as error:
        if error.errno == errno.EXDEV:
            return False
        raise
    accessed, modified = attributes["times_ns"]
    if target.stat().st_mtime_ns == modified:  # hashing it counted as an access
        with suppress(OSError):
            os.utime(target, ns=(accessed, modified))
    return True


def _rename_to_free_name(source: Path, target: Path) -> None:
    """A rename would replace a file that has just appeared, which a link cannot."""
    try:
        target.hardlink_to(source)
    except FileExistsError:
        raise FileExistsError(errno.EEXIST, TAKEN) from None
    except OSError:  # exFAT and many shares have no links
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, TAKEN) from None
        source.rename(target)
        return
    try:
        source.unlink()
    except PermissionError:
        target.unlink()
        raise


def _copy(source: str, target: str, media_id: str, attributes: Attributes) -> None:
    if is_s3(target):
        _copy_to_s3(source, target, attributes)
        if content_id(target) != media_id:
            delete(target)
            raise OSError("it has changed")
        return
    with unfinished(local(target)) as partial:
        partial.touch(0o600)
        with store_of(source).open(source) as original, partial.open("wb") as copy:
            shutil.copyfileobj(original, copy, 4 << 20)
            copy.flush()
            os.fsync(copy.fileno())
        with partial.open("rb") as written:
            if media_id_of(written) != media_id:
                raise OSError("it has changed")
        give_attributes(partial, attributes)
        _rename_to_free_name(partial, local(target))
    sync(local(target).parent)


def _copy_to_s3(source: str, target: str, attributes: Attributes) -> None:
    client, headers = s3.client(), attributes.get("headers", {})
    with s3.as_os_errors(target):
        if not is_s3(source):
            with local(source).open("rb") as file:
                client.upload_fileobj(file, **s3.address(target), ExtraArgs=dict(headers))
        elif (store_of(source).stat(source).size or 0) > LARGEST_PLAIN_COPY:
            client.copy(s3.address(source), **s3.address(target), ExtraArgs=dict(headers))
        else:
            options = headers | {"MetadataDirective": "REPLACE", "IfNoneMatch": "*"}
            client.copy_object(CopySource=s3.address(source), **s3.address(target), **options)
