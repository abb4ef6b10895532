"""A tar shard again without its dropped samples. The rest keep their order, side files and headers."""

import copy
import gzip
import tarfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import groupby
from typing import IO, BinaryIO

from mediaprint.pipelines.copying.planned import ContentCheck, Plan, Planned, Tally, changed
from mediaprint.sources.layout import Layout
from mediaprint.sources.tar_shards import DAMAGE, Archive, list_members, split_name, tar_stream
from mediaprint.storage.store import store_of

BLOCK_BYTES = 1 << 20
GZIP_LEVEL = 6
# More pictures than this under one key, with no side file, are a plain archive: cat.0.jpg, cat.1.jpg and so on.
LARGEST_BARE_SAMPLE = 16

Sample = list[tarfile.TarInfo]


def copy_shard(shard: str, target: str, plan: Plan) -> Tally:
    """Of a shard that the plan knows as damaged, what can be read is copied."""
    tolerated = DAMAGE if shard in plan else ()
    paths = _paths_by_position(shard, tolerated)
    if missing := plan.keys() - paths.values() - {shard}:
        raise changed(min(missing))
    with (
        store_of(shard).open(shard) as file,
        Archive.open(fileobj=tar_stream(shard, file), mode="r:") as source,
        _new_shard(target) as output,
    ):
        members = _whole_members(source, tolerated)
        kept, tally = _choose(members, {position: plan.get(path) for position, path in paths.items()})
        names: set[str] = set()
        for member in members:
            path = paths.get(member.offset_data, "")
            check = ContentCheck(path, plan.get(path, Planned(True)))
            if member.offset in kept:
                _write(source, output, member, check, names)
            elif path in plan:
                _read_through(_Checked(source.extractfile(member), check))
            check.finish()
    return tally


def _paths_by_position(shard: str, tolerated: tuple[type[Exception], ...]) -> dict[int, str]:
    paths = {}
    with suppress(*tolerated):
        for member in list_members(shard, Layout()):
            paths[member["position"] or 0] = member["path"]
    return paths


def _whole_members(source: tarfile.TarFile, tolerated: tuple[type[Exception], ...]) -> Sample:
    members: Sample = []
    try:
        for member in source:
            members.append(member)
    except tolerated:
        last = _key(members[-1])
        return [member for member in members if _key(member) != last]
    return members


def _choose(members: Sample, media: dict[int, Planned | None]) -> tuple[set[int], Tally]:
    """The offsets of the members to write. `media` has those that a listing gives a row, by position."""
    files = [member for member in members if not member.isdir()]
    kept, tally = {member.offset for member in members if member.isdir()}, Tally()
    bare: list[Sample] = []
    fates: dict[str, bool] = {}
    for key, group in groupby(files, _sample_key(files, media)):
        sample = list(group)
        if not (rows := [media[member.offset_data] for member in sample if member.offset_data in media]):
            bare.append(sample)
        elif _stays(rows, tally):
            kept.update(member.offset for member in sample)
            fates[key] = True
        else:
            fates.setdefault(key, False)
    # In an archive that was packed unsorted, side files lie apart from their picture.
    kept.update(member.offset for sample in bare for member in sample if fates.get(_key(member), True))
    return kept, tally


def _stays(rows: list[Planned | None], tally: Tally) -> bool:
    """A sample stays or goes whole. Equal masks, say, must not take their different photos with them."""
    planned = [row for row in rows if row]
    dropped = sum(not row.keep for row in planned)
    stays = any(row.keep and (row.is_media or not dropped) for row in planned)
    tally.samples += stays
    tally.held_back += dropped if stays else 0
    tally.left_out += bool(planned) and not stays
    tally.unplanned += not planned
    return stays


def _sample_key(files: Sample, media: dict[int, Planned | None]) -> Callable[[tarfile.TarInfo], str]:
    with_side_files = {_key(member) for member in files if member.offset_data not in media}
    counts = Counter(map(_key, files))
    loose = {key for key, count in counts.items() if count > LARGEST_BARE_SAMPLE} - with_side_files
    return lambda member: f"{member.offset}/" if _key(member) in loose else _key(member)


def _key(member: tarfile.TarInfo) -> str:
    return split_name(member.name)[0]


def _write(
    source: tarfile.TarFile, output: tarfile.TarFile, member: tarfile.TarInfo, check: ContentCheck, names: set[str]
) -> None:
    header, content = member, member
    if member.islnk() and member.linkname not in names:  # what it links to was left out
        content, header = source.getmember(member.linkname), copy.copy(member)
        header.type, header.linkname, header.size = tarfile.REGTYPE, "", content.size
    output.addfile(header, _Checked(source.extractfile(content), check) if header.isreg() else None)
    names.add(member.name)


class _Checked:
    def __init__(self, file: IO[bytes] | None, check: ContentCheck) -> None:
        assert file
        self.file, self.check = file, check

    def read(self, size: int = -1, /) -> bytes:
        data = self.file.read(size)
        self.check.update(data)
        return data


def _read_through(file: _Checked) -> None:
    while file.read(BLOCK_BYTES):
        pass


@contextmanager
def _new_shard(target: str) -> Iterator[tarfile.TarFile]:
    with (
        store_of(target).create(target) as file,
        _compressed(file, target) as stream,
        tarfile.TarFile(fileobj=stream, mode="w", copybufsize=BLOCK_BYTES) as output,
    ):
        yield output


def _compressed(file: BinaryIO, target: str) -> "gzip.GzipFile | nullcontext[BinaryIO]":
    is_gzip = target.lower().endswith("gz")
    return gzip.GzipFile("", "wb", GZIP_LEVEL, file, mtime=0) if is_gzip else nullcontext(file)
