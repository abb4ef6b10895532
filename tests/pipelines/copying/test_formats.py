"""One shard, table file or manifest at a time, in the shapes that they come in. None of this needs an engine."""

import io
import tarfile
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mediaprint import MediaprintError
from mediaprint.pipelines.copying.manifests import copy_manifest, relinking
from mediaprint.pipelines.copying.parquet_files import copy_cells
from mediaprint.pipelines.copying.places import Places
from mediaprint.pipelines.copying.planned import Planned, Tally
from mediaprint.pipelines.copying.shards import copy_shard


def shard_copy(folder, names, decisions, links=(), cut_at=None):
    with tarfile.open(shard := f"{folder}/in.tar", "w") as archive:
        for name in names:
            member = tarfile.TarInfo(name)
            if name in links:
                member.type, member.linkname = tarfile.LNKTYPE, links[name]
            member.size = 0 if name in links else len(name)
            archive.addfile(member, io.BytesIO(name.encode()))
    plan = {f"{shard}#{name}": row if isinstance(row, Planned) else Planned(row) for name, row in decisions.items()}
    if cut_at:
        (folder / "in.tar").write_bytes((folder / "in.tar").read_bytes()[:cut_at])
        plan[shard] = Planned(True)
    tally = copy_shard(shard, f"{folder}/out.tar", plan)
    with tarfile.open(folder / "out.tar") as archive:
        return {member.name: archive.extractfile(member).read().decode() for member in archive}, tally


def test_a_sample_stays_or_goes_whole(tmp_path):
    decisions = {"a.jpg": True, "a.mask.png": False, "b.jpg": False, "b.pth": Planned(True, is_media=False)}
    found, tally = shard_copy(tmp_path, [*decisions, "new.jpg", "new.txt", "text.txt"], decisions)
    assert list(found) == ["a.jpg", "a.mask.png", "text.txt"]
    assert tally == Tally(samples=1, left_out=1, unplanned=1, held_back=1)


def test_an_ordinary_archive_is_not_taken_for_samples(tmp_path):
    cats = {f"cat.{number}.jpg": number % 2 == 0 for number in range(20)}
    found, _ = shard_copy(tmp_path, ["a.txt", "b.jpg", *cats, "a.jpg", "b.txt"], cats | {"a.jpg": False, "b.jpg": True})
    assert list(found) == ["b.jpg", *filter(cats.get, cats), "b.txt"]


def test_a_link_to_what_is_left_out_gets_its_bytes(tmp_path):
    names, decisions = ["a.jpg", "a.txt", "b.jpg", "b.txt"], {"a.jpg": False, "b.jpg": True}
    assert shard_copy(tmp_path, names, decisions, {"b.txt": "a.txt"})[0] == {"b.jpg": "b.jpg", "b.txt": "a.txt"}


def test_a_shard_that_was_cut_short_gives_its_whole_samples(tmp_path):
    names, decisions = ["a.jpg", "a.txt", "b.jpg", "b.txt"], {"a.jpg": True, "b.jpg": True}
    assert list(shard_copy(tmp_path, names, decisions, cut_at=3 * 1024 + 514)[0]) == ["a.jpg", "a.txt"]


def test_sparks_timestamps_and_a_writers_own_metadata_survive(tmp_path):
    table = pa.table({"data": [b"a", b"b"], "at": [datetime(1, 1, 1), datetime(9999, 1, 1)], "tags": [["x"], None]})
    file = f"{tmp_path}/in.parquet"
    with pq.ParquetWriter(file, table.schema, use_deprecated_int96_timestamps=True) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"origin": "a crawl"})
    copy_cells(file, f"{tmp_path}/out.parquet", {f"{file}#data/0": Planned(False), f"{file}#data/1": Planned(True)})
    copy = pq.ParquetFile(tmp_path / "out.parquet", coerce_int96_timestamp_unit="us")
    assert copy.read().to_pylist() == table.to_pylist()[1:] and copy.metadata.metadata[b"origin"] == b"a crawl"
    assert copy.schema.column(1).physical_type == "INT96"
    with pytest.raises(MediaprintError, match="has changed"):
        copy_cells(file, f"{tmp_path}/short.parquet", {f"{file}#data/2": Planned(True)})
    assert not (tmp_path / "short.parquet").exists()


@pytest.mark.parametrize(
    "name, text, expected",
    [
        ("a.txt", "# mine\n./in.png\ndropped.png\n\n{old}/in.png", "# mine\n./in.png\n\n{new}/in.png\n"),
        (
            "a.csv",
            '\ufeffMy list\r\nnote;Path\r\n"two\r\nlines";dropped.png\r\n"=1;\n2"; in.png\r\n007;../far.png\r\n;\r\n',
            '\ufeffMy list\r\nnote;Path\r\n"=1;\n2"; in.png\r\n007;external{above}/far.png\r\n;\r\n',
        ),
        (
            "a.jsonl",
            '{{"file":"in.png","n":1.50}}\n{{"file":"dropped.png"}}\n{{"file":null}}\n{{"file":"http://a/b"}}\n',
            '{{"file":"in.png","n":1.50}}\n',
        ),
    ],
)
def test_a_manifest_keeps_its_form_and_points_at_the_copy(tmp_path, name, text, expected):
    old, new = tmp_path / "old", tmp_path / "new"
    places, folders = Places.of(str(new), [str(old)]), {"old": old, "new": new, "above": tmp_path}
    for file in (old / "dropped.png", new / "in.png", new / f"external{tmp_path}/far.png"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    (old / name).write_bytes(text.format(**folders).encode())
    copy_manifest(f"{old}/{name}", f"{new}/{name}", relinking(f"{old}/{name}", places), None, True)
    assert (new / name).read_bytes().decode() == expected.format(**folders)


def test_no_key_leads_out_of_the_copy():
    places = Places.of("/clean", ["s3://bucket/a", "s3://bucket/b"])
    assert places.target("s3://bucket/a/../../x//y.jpg") == "/clean/a/_../_../x/_/y.jpg"
