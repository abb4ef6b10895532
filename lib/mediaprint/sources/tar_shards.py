"""The members of a tar shard, with the ids and side files of WebDataset's layout."""

import gzip
import json
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, BinaryIO, cast

from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import Member
from mediaprint.storage.store import store_of

SIDE_FILES = ("json", "txt", "cls", "npy", "npz")
LARGEST_SIDE_FILE = 1 << 20
DAMAGE = (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile)


def list_members(shard: str, layout: Layout) -> Iterator[Member]:
    """Reads on past a damaged header, and raises TarError for it once all the other members are out."""
    with store_of(shard).open(shard) as file, Archive.open(fileobj=tar_stream(shard, file), mode="r:") as archive:
        names: set[str] = set()
        for key, sample in groupby(_files(archive), key=lambda member: split_name(member.name)[0]):
            media, record = _sample(archive, sample, layout)
            described = layout.described(record, layout.id_column)
            described["source_id"] = described["source_id"] or _printable(key)
            for member in media:
                name = _printable(member.name.removeprefix("./"))
                path = f"{shard}#{name}" + f"#{member.offset_data}" * (name in names)  # tar allows a name twice
                names.add(name)
                yield {**described, "path": path, "position": member.offset_data, "size": member.size}
        if archive.faults:
            raise tarfile.ReadError(archive.faults[0])


def tar_stream(shard: str, file: BinaryIO) -> BinaryIO:
    """The tar's own bytes."""
    is_gzip = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    if is_gzip and shard.lower().endswith(".tar"):  # whose members are read by their offsets
        raise tarfile.ReadError("it is compressed, so name it .tar.gz")
    return cast(BinaryIO, gzip.GzipFile(fileobj=file)) if is_gzip else file


class _Header(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: Any) -> Any:
        start = archive.fileobj.tell()
        try:
            return super().fromtarfile(archive)
        except (tarfile.InvalidHeaderError, tarfile.TruncatedHeaderError):  # type: ignore[attr-defined]
            archive.faults = archive.faults or [f"no valid header at byte {start:,}"]
            raise


class Archive(tarfile.TarFile):
    """Left to itself, `tarfile` takes a damaged header, or the end of the first of two joined archives, for the end."""

    tarinfo, ignore_zeros = _Header, True
    faults: Sequence[str] = ()


def _files(archive: Archive) -> Iterator[tarfile.TarInfo]:
    """An error ends the members, and must not cost the sample that is being gathered."""
    try:
        for member in archive:
            if member.issparse():
                archive.faults = [*archive.faults, f"{_printable(member.name)} is stored as a sparse file"]
            elif member.isreg():
                yield member
    except (tarfile.TarError, EOFError) as error:
        archive.faults = [*archive.faults, str(error)]


def _sample(
    archive: tarfile.TarFile, members: Iterator[tarfile.TarInfo], layout: Layout
) -> tuple[list[tarfile.TarInfo], dict[str, Any]]:
    """Its media, and the fields of its side files if any are asked for."""
    media, record = [], dict[str, Any]()
    for member in members:
        extension = split_name(member.name)[1]
        if extension.rpartition(".")[2].lower() not in SIDE_FILES:
            media.append(member)
        elif (layout.id_column or layout.keep_columns) and member.size <= LARGEST_SIDE_FILE:
            record |= _fields(archive, member, extension)
    return media, record


def split_name(name: str) -> tuple[str, str]:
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
