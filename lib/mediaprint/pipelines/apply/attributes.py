"""What a file has besides its bytes, so that it comes back from another disk or store as it was."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

from mediaprint.storage import s3
from mediaprint.storage.local import native_path
from mediaprint.storage.store import is_s3

S3_HEADERS = (
    *("CacheControl", "ContentDisposition", "ContentEncoding", "ContentLanguage", "ContentType", "Metadata"),
    *("StorageClass", "ServerSideEncryption", "SSEKMSKeyId", "WebsiteRedirectLocation"),
)


class Attributes(TypedDict, total=False):
    """A file has all but the last, and an S3 object only that."""

    mode: int
    owner: list[int]
    times_ns: list[int]
    extended: dict[str, str]  # in hex
    headers: dict[str, Any]


def local(path: str) -> Path:
    return Path(native_path(path))


def attributes_of(path: str) -> Attributes:
    if is_s3(path):
        with s3.as_os_errors(path):
            head = s3.client().head_object(**s3.address(path))
        return {"headers": {name: head[name] for name in S3_HEADERS if head.get(name)}}
    status, extended = local(path).stat(), {}
    with suppress(OSError, AttributeError):  # not every system has them
        extended = {name: os.getxattr(local(path), name).hex() for name in os.listxattr(local(path))}
    return {
        "mode": stat.S_IMODE(status.st_mode),
        "owner": [status.st_uid, status.st_gid],
        "times_ns": [status.st_atime_ns, status.st_mtime_ns],
        "extended": extended,
    }


def give_attributes(file: Path, attributes: Attributes) -> None:
    """As far as this user and this file system can. The journal keeps them all for the way back."""
    if "mode" not in attributes:
        return
    for name, value in attributes["extended"].items():
        with suppress(OSError, AttributeError):
            os.setxattr(file, name, bytes.fromhex(value))
    with suppress(OSError):
        os.chown(file, *attributes["owner"])
    with suppress(OSError):
        file.chmod(attributes["mode"])
    with suppress(OSError):
        os.utime(file, ns=(attributes["times_ns"][0], attributes["times_ns"][1]))
