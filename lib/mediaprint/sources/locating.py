"""From a path in a result back to its bytes."""

import re
from contextlib import suppress
from functools import lru_cache

from mediaprint.sources.delta_tables import is_live, table_around
from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import Listed, Member, as_member, file_row
from mediaprint.sources.tar_shards import DAMAGE, list_members
from mediaprint.storage.store import canonical, find, store_of

MEMBER = re.compile(r"(?is)(.*?\.(?:tar|tar\.gz|tgz))#.+|(.*?\.parquet)#.+/(\d+)")


def locate(path: str) -> Listed:
    """The path's listing row as of now, be it a file, a tar member or a Parquet cell."""
    member = MEMBER.fullmatch(path)
    outer = canonical(member[1] or member[2] if member and not find(canonical(path)) else path)
    entry = store_of(outer).stat(outer)
    if entry.size is None:
        raise IsADirectoryError(f"{path} is a folder")
    file: Listed = {**file_row(outer, entry), "container": None, "position": None}
    if not member or outer == canonical(path):
        return file
    path = outer + path[len(member[1] or member[2]) :]
    found = _members(outer, entry.stamp).get(path) if member[1] else _cell(outer, entry.stamp, path, int(member[3]))
    if found is None:
        raise FileNotFoundError(path)
    return as_member(file, found, Layout())


def manifest_path(manifest: str, cell: str) -> str:
    """The file that a cell of a manifest names. A relative path starts at the manifest."""
    path = cell.strip()
    if not path.startswith(("/", "~", "file:")) and "://" not in path:
        path = f"{manifest.rpartition('/')[0]}/{path}"
    return canonical(path)


def _cell(file: str, stamp: str, path: str, row: int) -> Member | None:
    """A Delta table keeps the files of its deleted rows for a while."""
    table = _table_around(file, stamp)
    return None if table and not is_live(file, row, table) else {"path": path, "position": row}


@lru_cache(maxsize=1024)
def _table_around(file: str, stamp: str) -> str | None:
    return table_around(file)


@lru_cache(maxsize=2)
def _members(shard: str, stamp: str) -> dict[str, Member]:
    found = {}
    with suppress(*DAMAGE):  # what can be read of a damaged shard was listed too
        for member in list_members(shard, Layout()):
            found[member["path"]] = member
    return found
