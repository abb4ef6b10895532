import pyarrow.parquet as pq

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


def test_compact_merges_files_and_changes_no_answer(spark, corpus, lake_copy):
    mediaprint.index(spark, corpus / "more", lake_copy, collection="more")
    before = mediaprint.status(spark, lake_copy).collect()
    assert sum(row.files for row in before) == 14

    mediaprint.compact(spark, lake_copy, retain_hours=0)

    assert mediaprint.status(spark, lake_copy).collect() == before
    assert len(list((lake_copy / "files").glob("*.parquet"))) == 1
