"""No file of a source is left out in silence, and no dead row is taken for a file."""

import io
import json
import struct
import tarfile
import zlib

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

import mediaprint
from corpus import name_of, texture
from mediaprint import Layout, MediaprintError
from mediaprint.lake.lake import Lake
from mediaprint.sources.content import Content
from mediaprint.sources.globs import exclusion
from mediaprint.sources.listed import file_row
from mediaprint.sources.listing import list_sources
from mediaprint.sources.listing_rows import members_of
from mediaprint.sources.locating import locate
from mediaprint.sources.roots import resolve_roots
from mediaprint.sources.walking import Ignored, Unlisted, plan_walks, walk_files
from mediaprint.storage.entry import Entry
from mediaprint.storage.store import find


def png(seed):
    file = io.BytesIO()
    texture(seed).save(file, "PNG")
    return file.getvalue()


def tar(members, mode="w"):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode, format=tarfile.USTAR_FORMAT) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def bytes_at(row):
    with Content(row).open() as file:
        return file.read()


def walked(source, *exclude, wanted=1):
    walks = plan_walks(resolve_roots(source), wanted, tuple(map(exclusion, exclude)))
    return [found for walk in walks for found in walk_files(walk)]


def test_a_bad_link_hides_nothing_beside_it(tmp_path):
    for name in ("a.jpg", "z.jpg"):
        (tmp_path / name).touch()
    (tmp_path / "itself").symlink_to("itself")
    (tmp_path / "dangling").symlink_to("nowhere")
    (tmp_path / "unreachable").symlink_to("/" + "x" * 300)  # root may read any folder, but no such name
    found = walked(tmp_path)
    assert sorted(one.name for one in found if isinstance(one, Entry)) == ["a.jpg", "z.jpg"]
    assert [name_of(one.path) for one in found if isinstance(one, Unlisted)] == ["unreachable"]


@pytest.mark.parametrize("wanted", [1, 100])
@pytest.mark.parametrize(
    "source, exclude, files, ignored",
    [
        ("", [], "abc", 2),
        ("**/*.jpg", [], "ab", 2),
        ("*/*.jpg", [], "b", 1),
        (".Trash", [], "t", 0),
        ("*/.thumb*/*.jpg", [], "u", 0),
        ("", ["*.png"], "ab", 2),
        ("", ["x/"], "a", 1),
        ("", ["x/y"], "ab", 2),
        ("", ["x/**/*.{png,jpg}"], "a", 1),
        ("", ["./source [1]/x/*"], "a", 1),
        ("", ["source*"], "abc", 2),
    ],
)
def test_what_a_walk_passes_over(tmp_path, monkeypatch, source, exclude, files, ignored, wanted):
    monkeypatch.chdir(tmp_path)
    for name in ("a.jpg", "x/b.jpg", "x/y/c.png", ".Trash/t.jpg", "x/.thumbnails/u.jpg"):
        (tmp_path / "source [1]" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "source [1]" / name).touch()
    found = walked(tmp_path / "source [1]" / source, *exclude, wanted=wanted)
    assert "".join(sorted(one.name[0] for one in found if isinstance(one, Entry))) == files
    assert sum(one.files for one in found if isinstance(one, Ignored)) == ignored


MEMBERS = {f"{number}.jpg": bytes([65 + number]) * 700 for number in range(10)}
WHOLE = tar(MEMBERS)


@pytest.mark.parametrize(
    "name, data, listed, error",
    [
        ("header.tar", WHOLE[:4608] + b"?" * 99 + WHOLE[4707:], "012456789", "no valid header at byte 4,608"),
        ("first.tar", b"?" + WHOLE[1:], "123456789", "no valid header at byte 0"),
        ("zeroed.tar", WHOLE[:4608] + bytes(512) + WHOLE[5120:], "012456789", "no valid header"),
        ("cut.tar", WHOLE[:4700], "012", "no valid header"),
        ("joined.tar", tar(dict(list(MEMBERS.items())[:2])) + tar({"9.jpg": MEMBERS["9.jpg"]}), "019", None),
        ("plain.tgz", WHOLE, "0123456789", None),
        ("packed.tar", tar(MEMBERS, "w:gz"), "", "name it .tar.gz"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_tar_gives_what_it_has_and_says_so(tmp_path, name, data, listed, error):
    (tmp_path / name).write_bytes(data)
    file = file_row("", find(str(tmp_path / name))) | {"container": None, "status": None}
    rows = list(members_of(Layout(), {}, file))
    assert {row["path"].rpartition("#")[2]: bytes_at(locate(row["path"])) for row in rows if not row["status"]} == {
        f"{digit}.jpg": MEMBERS[f"{digit}.jpg"] for digit in listed
    }
    assert [error in row["error"] for row in rows if row["status"]] == [True] * bool(error)


def test_shards_in_a_hugging_face_cache_are_read_and_repeated_ids_are_reported(spark, tmp_path, caplog):
    hub = tmp_path / ".cache/hub/datasets--a"
    for folder in ("blobs", "snapshots/main"):
        (hub / folder).mkdir(parents=True)
    pq.write_table(pa.table({"image": [{"bytes": png(n), "path": "1.png"} for n in (1, 2)]}), hub / "blobs/aa")
    (hub / "blobs/bb").write_bytes(tar({"k.png": png(3)}))
    (hub / "snapshots/main/train.parquet").symlink_to("../../blobs/aa")
    (hub / "snapshots/main/web.tar").symlink_to("../../blobs/bb")

    mediaprint.index(spark, hub / "snapshots", tmp_path / "lake")

    rows = Lake(spark, tmp_path / "lake").view("media").orderBy("path").collect()
    assert [(bytes_at(locate(row.path)), row.status) for row in rows] == [(png(n), "ok") for n in (1, 2, 3)]
    assert "2 Parquet rows have 1 different values" in caplog.text


@pytest.mark.parametrize("settings", [{}, {"delta.columnMapping.mode": "name"}])
def test_only_a_delta_tables_live_rows_are_files(spark, tmp_path, settings):
    images = [{"bytes": png(number), "path": "x"} for number in range(4)]
    rows = pa.table({"ID": [0, 1, 2, 3], "day": ["1", "1", "1", "2 %"], "image": images})
    write_deltalake(table := tmp_path / "table", rows, partition_by=["day"], configuration=settings)
    first = list_sources(spark, table).where("source_id = '0'").head()
    assert locate(first.path)["position"] == 0
    DeltaTable(table).delete('"ID" = 0')

    def listed(source):
        found = list_sources(spark, source, Layout(keep_columns=("day",))).collect()
        assert all(bytes_at(row.asDict()) == png(int(row.source_id)) for row in found)
        return sorted((row.source_id, row.attributes["day"]) for row in found)

    assert listed(table) == listed(table / "*/*.parquet") == [("1", "1"), ("2", "1"), ("3", "2 %")]
    assert settings or listed(table / "day=1") == [("1", "1"), ("2", "1")]
    assert listed(first.container) == []
    with pytest.raises(FileNotFoundError):
        locate(first.path)


def test_a_deletion_vector_hides_its_rows(spark, tmp_path):
    rows = pa.table({"id": range(4), "image": [png(number) for number in range(4)]})
    write_deltalake(tmp_path, rows, configuration={"delta.enableDeletionVectors": "true"})
    [add] = [
        action["add"] for action in map(json.loads, next(tmp_path.glob("_delta_log/*.json")).open()) if "add" in action
    ]
    # The protocol's bitmap of rows 1 and 2: a magic number, one 32-bit RoaringBitmap, and its one array container.
    bitmap = struct.pack("<IQIIIHHIHH", 1681511377, 1, 0, 12346, 1, 0, 1, 16, 1, 2)
    (tmp_path / "dv.bin").write_bytes(b"\1" + len(bitmap).to_bytes(4) + bitmap + zlib.crc32(bitmap).to_bytes(4))
    vector = {"storageType": "p", "pathOrInlineDv": (tmp_path / "dv.bin").as_uri(), "offset": 1, "cardinality": 2}
    changed = add | {"deletionVector": vector | {"sizeInBytes": len(bitmap)}}
    actions = {"remove": {"path": add["path"], "dataChange": True}}, {"add": changed}
    (tmp_path / f"_delta_log/{1:020}.json").write_text("\n".join(map(json.dumps, actions)))

    found = list_sources(spark, tmp_path).collect()

    assert {row.source_id: bytes_at(row.asDict()) for row in found} == {"0": png(0), "3": png(3)}
    with pytest.raises(FileNotFoundError):
        locate(f"{found[0].container}#image/1")


def test_dataframes_of_paths_and_of_bytes_are_sources(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.png").write_bytes(png(1))
    paths = pd.DataFrame({"path": ["a.png"], "id": ["file"]})
    blobs = spark.createDataFrame(pa.table({"key": ["one", "two", "three"], "image": [png(1), png(2), png(2)]}))
    mediaprint.index(spark, paths, "lake")
    assert mediaprint.index(spark, [blobs], "lake").head().read == 3

    plan = mediaprint.dedup(spark, blobs, "lake").collect()

    groups = {row.source_id: row.group_id for row in plan}
    assert len(plan) == 4 and groups["file"] == groups["one"] != groups["two"] == groups["three"]
    [two] = [row.path for row in plan if row.source_id == "two"]
    assert bytes_at(locate(two)) == png(2)
    mediaprint.remove(spark, two, "lake")
    assert not find(two) and find("a.png")
    with pytest.raises(MediaprintError, match="names its rows"):
        mediaprint.index(spark, blobs.drop("key"), "lake")
