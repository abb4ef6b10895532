"""Where each file goes in the copy."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass

from mediaprint.storage.local import native_path
from mediaprint.storage.store import is_s3

EXTERNAL = "external"


@dataclass(frozen=True)
class Places:
    """The copy mirrors the nearest folder above all sources. What a manifest lists elsewhere goes below `external`."""

    destination: str
    top: str

    @staticmethod
    def of(destination: str, folders: Iterable[str]) -> "Places":
        return Places(destination, posixpath.commonpath(list(map(_as_tree, folders))).rstrip("/"))

    def target(self, path: str) -> str:
        tree = _as_tree(path)
        below = tree[len(self.top) :] if f"{tree}/".startswith(f"{self.top}/") else f"/{EXTERNAL}{tree}"
        return native_path(self.destination) + below


def _as_tree(path: str) -> str:
    """One name space for local paths and S3. A key may hold `..`, which must not lead out of the copy."""
    if not is_s3(path):
        return native_path(path)
    return "/s3/" + "/".join({"": "_", ".": "_.", "..": "_.."}.get(part, part) for part in path.split("/")[2:])
