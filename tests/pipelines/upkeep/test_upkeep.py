import pyarrow.parquet as pq
from mediaprint.lake.delta_log import live_files

import mediaprint
from corpus import name_of
from mediaprint.lake.lake import Lake


def test_remove_leaves_no_trace_and_no_file_marked_for_a_forgotten_keeper(spark, corpus, lake_copy):
    lake = Lake(spark, lake_copy)
    coffee = lake.view("media").where("path LIKE '%/coffee.png'").head()

    assert mediaprint.remove(spark, corpus / "c*.png", lake_copy).head().removed == 2

    for table in ("files", "fingerprints", "decisions", "pairs"):
        for file in (lake_copy / table).rglob("*.parquet"):
            assert coffee.media_id not in str(pq.read_table(file).to_pylist()), file
    plan = {name_of(row.path): row.keep for row in lake.read("decisions").collect()}
    assert plan["coffee-web.webp"] and not plan["astronaut-small.jpg"] and len(plan) == 8
    assert (corpus / "coffee.png").exists()
    # After merges, overwrites and a vacuum, the files that a checksum lists still hold just what Delta reads.
    for table in ("files", "fingerprints", "decisions"):
        ours, deltas = lake.read(table), spark.read.format("delta").load(lake.uri(table))
        assert live_files(f"{lake.path}/{table}", lake.version(table))
        assert sorted(map(repr, ours.collect())) == sorted(map(repr, deltas.collect()))


def test_compact_merges_files_and_changes_no_answer(spark, corpus, lake_copy):
    mediaprint.index(spark, corpus / "more", lake_copy, collection="more")
    before = mediaprint.status(spark, lake_copy).collect()
    assert sum(row.files for row in before) == 14

    mediaprint.compact(spark, lake_copy, retain_hours=0)

    assert mediaprint.status(spark, lake_copy).collect() == before
    assert len(list((lake_copy / "files").glob("*.parquet"))) == 1


def test_the_log_alone_says_whether_a_table_is_empty(spark, corpus_lake, monkeypatch):
    monkeypatch.setattr("mediaprint.lake.lake.walk_files", lambda walk, **_: [(walk.folder, "could not be listed")])
    lake = Lake(spark, corpus_lake)
    assert lake.read("files").count() == 10
    assert live_files(f"{lake.path}/matches", lake.version("matches")) == []
