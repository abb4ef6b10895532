"""From a path in a result back to its bytes."""

import re
from functools import lru_cache
from typing import Any

from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import as_member, file_row
from mediaprint.sources.tar_shards import list_members
from mediaprint.storage.store import canonical, find, store_of

MEMBER = re.compile(r"(?is)(.*?\.(?:tar|tar\.gz|tgz))#.+|(.*?\.parquet)#.+/(\d+)")


def locate(path: str) -> dict[str, Any]:
    """The path's listing row as of now, be it a file, a tar member or a Parquet cell."""
    member = MEMBER.fullmatch(path)
    outer = canonical(member[1] or member[2] if member and not find(canonical(path)) else path)
    entry = store_of(outer).stat(outer)
    if entry.size is None:
        raise IsADirectoryError(f"{path} is a folder")
    file = file_row(outer, entry) | {"container": None, "position": None}
    if not member or outer == canonical(path):
        return file
    inner = path[len(member[1] or member[2]) :]
    found = _members(outer, entry.stamp).get(outer + inner) if member[1] else {"position": int(member[3])}
    if found is None:
        raise FileNotFoundError(path)
    return as_member(file, found | {"path": outer + inner}, Layout())


@lru_cache(maxsize=2)
def _members(shard: str, stamp: str) -> dict[str, dict[str, Any]]:
    return {member["path"]: member for member in list_members(shard, Layout())}
