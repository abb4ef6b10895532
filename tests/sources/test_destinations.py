import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake

from mediaprint import MediaprintError
from mediaprint.sources.destinations import check_destination, refuse_overwrite
from mediaprint.sources.roots import resolve_roots
from sample_photos import encoded, photo

PNG = encoded(photo("coffee", 32))


@pytest.fixture
def place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in {
        "lake/mediaprint.json": b"{}",
        "lake/models/gradient.json": b"{}",
        "photos/metadata.csv": b"file_name,label\n",
        "photos/plan.csv": b"path,keep,keeper_path\n",
        "photos/misnamed.csv": PNG,
        "list.csv": b"path\n",
        "indexed.csv": b"path\n",
        "counts.csv": b"kind,files\n",
        "out/_mediaprint_export.parquet": b"",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    pq.write_table(pa.table({"image": [None, {"bytes": PNG, "path": "a"}], "run_id": [1, 2]}), "data.parquet")
    pq.write_table(pa.table({"code": [b"\x01\x02"], "thumbnail": [PNG]}), "codes.parquet")
    listed = {"root": [str(tmp_path / "indexed.csv")], "container": [""], "media_id": ["0"]}
    write_deltalake(tmp_path / "lake/files", pa.table(listed))
    write_deltalake(tmp_path / "table", pa.table({"id": [1]}))
    (tmp_path / "link.csv").symlink_to("list.csv")
    return tmp_path


@pytest.mark.parametrize(
    "destination, cause",
    [
        ("list.csv", "is a source"),
        ("link.csv", "is a source"),
        ("photos/../list.csv", "is a source"),
        ("indexed.csv", "is a source of the lake"),
        ("data.parquet", "holds pictures"),
        ("photos/misnamed.csv", "holds pictures"),
        ("photos/metadata.csv", "is a file of a source"),
        ("lake/models/gradient.json", "part of the lake"),
        ("lake/files/new.parquet", "part of the lake"),
        ("lake/files/_delta_log/00000000000000000001.json", "part of the lake"),
        ("lake/mediaprint.json", "keeps for itself"),
        ("table/part.parquet", "inside the Delta table"),
        ("out", "holds a source"),
    ],
)
def test_no_result_replaces_a_source_or_a_file_of_a_lake(place, destination, cause):
    with pytest.raises(MediaprintError, match=cause):
        refuse_overwrite(destination, ["list.csv", "photos", "out/*.parquet"], ["lake"])


@pytest.mark.parametrize(
    "destination", ["photos/plan.csv", "photos/new.csv", "counts.csv", "codes.parquet", "lake/a.csv"]
)
def test_a_new_file_or_an_earlier_result_may_be_written(place, destination):
    assert refuse_overwrite(destination, ["photos", "SELECT * FROM 'http://x'"], ["lake"]) is None


def test_python_remembers_the_sources_that_it_has_read(place):
    check_destination("list.csv", None)
    resolve_roots("l*.csv")
    with pytest.raises(MediaprintError, match="is a source"):
        check_destination("list.csv", None)
