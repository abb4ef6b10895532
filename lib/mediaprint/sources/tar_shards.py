"""The members of a tar shard, with the ids and side files of WebDataset's layout."""

import json
import tarfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

from mediaprint.sources.layout import Layout
from mediaprint.storage.store import store_of

SIDE_FILES = ("json", "txt", "cls", "npy", "npz")
LARGEST_SIDE_FILE = 1 << 20


def list_members(shard: str, layout: Layout) -> Iterator[dict[str, Any]]:
    with store_of(shard).open(shard) as file, tarfile.open(fileobj=file) as archive:
        names: set[str] = set()
        members = (member for member in archive if member.isreg() and not member.issparse())
        for key, sample in groupby(members, key=lambda member: _split(member.name)[0]):
            record: dict[str, Any] = {}
            media = []
            for member in sample:
                extension = _split(member.name)[1]
                if extension.rpartition(".")[2].lower() not in SIDE_FILES:
                    media.append(member)
                elif (layout.id_column or layout.keep_columns) and member.size <= LARGEST_SIDE_FILE:
                    record |= _fields(archive, member, extension)
            described = layout.described(record, layout.id_column)
            for member in media:
                name = _printable(member.name.removeprefix("./"))
                path = f"{shard}#{name}" + f"#{member.offset_data}" * (name in names)  # tar allows a name twice
                names.add(name)
                source_id = described["source_id"] or _printable(key)
                yield described | {
                    "path": path,
                    "source_id": source_id,
                    "position": member.offset_data,
                    "size": member.size,
                }


def _split(name: str) -> tuple[str, str]:
    """WebDataset's key and extension, which starts at the file name's first dot."""
    folder, slash, file = name.removeprefix("./").rpartition("/")
    stem, _, extension = file.partition(".")
    return folder + slash + stem, extension


def _fields(archive: tarfile.TarFile, member: tarfile.TarInfo, extension: str) -> dict[str, Any]:
    text = archive.extractfile(member).read().decode("utf-8-sig", "replace")  # type: ignore[union-attr]
    with suppress(ValueError):
        if extension == "json" and isinstance(fields := json.loads(text), dict):
            return fields
    return {extension: text.strip()}


def _printable(name: str) -> str:
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
