import io
import json
import tarfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import mediaprint
from corpus import assert_right_plan, codes_in, name_of, texture
from mediaprint import Layout, MediaprintError, Reading
from mediaprint.lake.lake import Lake
from mediaprint.pipelines.dedup.preference import keeper_order
from mediaprint.sources.listing import list_sources
from mediaprint.sources.roots import resolve_roots
from mediaprint.sources.walking import Walk, plan_walks, walk_files


def png(seed):
    file = io.BytesIO()
    texture(seed).save(file, "PNG")
    return file.getvalue()


def write_tar(path, members):
    with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def test_tar_shards_give_the_codes_and_groups_of_the_folder(spark, corpus, corpus_lake, tmp_path):
    for shard, folder in (("0.tar", corpus), ("1.tar.gz", corpus / "more")):
        write_tar(tmp_path / shard, {file.name: file.read_bytes() for file in sorted(folder.glob("*.*"))})
    plan = mediaprint.dedup(spark, f"{tmp_path}/{{0.tar,1.tar.gz}}", tmp_path / "lake")
    assert_right_plan(plan.collect())
    assert codes_in(tmp_path / "lake") == codes_in(corpus_lake)
    assert [row.ok for row in mediaprint.check(spark, plan).collect()] == [True] * 4
    again = mediaprint.index(spark, tmp_path / "*.tar*", tmp_path / "lake").head()
    assert (again.files, again.read, again.removed) == (10, 0, 0)


def test_datasets_keep_their_ids_and_columns_and_prefer_uses_them(spark, tmp_path):
    (data := tmp_path / "data").mkdir()
    sample = {"k1.png": png(1), "k1.json": json.dumps({"stars": 9}).encode(), "k1.txt": b"a caption"}
    write_tar(data / "web.tar", sample)
    (data / "damaged.tar").write_bytes(b"no archive" * 99)
    pq.write_table(
        pa.table({"key": ["p1", "p2", "p3"], "jpg": [png(1), png(2), None], "stars": [10, 1, 0]}), data / "a.parquet", 2
    )
    images = [{"bytes": png(2), "path": "h2.png"}]
    pq.write_table(pa.table({"image": images, "stars": [2]}), data / "hub.parquet")
    rows = pa.table({"id": [7, 8], "content": [png(3), png(4)], "stars": [5, 5]})
    spark.createDataFrame(rows).coalesce(1).write.format("delta").save(str(tmp_path / "delta"))
    spark.sql(f"DELETE FROM delta.`{tmp_path / 'delta'}` WHERE id = 8")
    (tmp_path / "loose, one.png").write_bytes(png(3))
    (tmp_path / "list.csv").write_bytes(b"\xef\xbb\xbfid;path;stars\r\n007;loose, one.png;4\r\n008;missing.png;1\r\n")

    sources, reading = [data, tmp_path / "delta", tmp_path / "list.csv"], Reading(Layout(keep_columns=("stars",)))
    plan = mediaprint.dedup(spark, sources, tmp_path / "lake", prefer="stars", reading=reading)

    rows = {row.source_id or name_of(row.path): row for row in plan.collect()}
    kept = {name: row.status for name, row in rows.items() if row.keep}
    assert kept == {
        "p1": "ok",
        "h2.png": "ok",
        "7": "ok",
        "p3": "empty",
        "008": "unavailable",
        "damaged.tar": "corrupt",
    }
    assert rows.keys() - kept.keys() == {"k1", "p2", "007"}
    assert (rows["k1"].attributes, rows["p2"].size) == ({"stars": "9"}, len(png(2)))
    assert [row.ok for row in mediaprint.check(spark, plan).collect()] == [True] * 3
    with pytest.raises(MediaprintError, match="Cannot prefer by 'strs'"):
        mediaprint.dedup(spark, None, tmp_path / "lake", prefer="strs")
    assert Lake(spark, tmp_path / "lake").read("files").count() == 9


@pytest.mark.parametrize("pattern", ["", "*.jpg", "*/*.jpg", "**/*.jpg", "a/**/x*", "[ab]/**/c/*.png"])
@pytest.mark.parametrize("wanted", [1, 100])
def test_walks_find_what_pathlib_finds(tmp_path, pattern, wanted):
    for folder in ("", "a", "a/c", "a/a/c", "b/c/d"):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for name in ("x.jpg", "y.png"):
            (tmp_path / folder / name).touch()
    walks = plan_walks(resolve_roots(tmp_path / pattern), wanted)
    assert all(isinstance(walk, Walk) for walk in walks)
    found = {entry.path for walk in walks for entry in walk_files(walk)}
    assert found == {str(file) for file in tmp_path.glob(pattern or "**/*") if file.is_file()}


def test_a_manifests_header_may_be_in_any_case(spark, tmp_path):
    (tmp_path / "a.png").write_bytes(png(1))
    (tmp_path / "list.csv").write_text("ID;Path;SCORE\n007;a.png;9,5\n")
    [row] = list_sources(spark, tmp_path / "list.csv", Layout(keep_columns=("score",))).collect()
    assert (name_of(row.path), row.source_id, row.attributes) == ("a.png", "007", {"score": "9,5"})


def test_numbers_with_a_decimal_comma_are_preferred_by_their_value(spark):
    rows = spark.sql("SELECT map('score', score) AS attributes, score FROM VALUES ('9,5'), ('12,5'), ('10') t(score)")
    assert [row.score for row in rows.orderBy(keeper_order(["score"], ["score"])[0][1:]).collect()] == [
        "12,5",
        "10",
        "9,5",
    ]


def test_broken_json_lines_are_named(spark, tmp_path):
    (tmp_path / "list.jsonl").write_text('{"path": "a.png",}\n')
    with pytest.raises(MediaprintError, match=r"list.jsonl needs one JSON object on each line: line 1: ."):
        list_sources(spark, tmp_path / "list.jsonl")
