import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake

from mediaprint.cli.app import main
from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.pipelines.join.operation import join
from mediaprint.pipelines.join.table_function import register_join
from near_codes import brute_force, clustered_codes

CODES = clustered_codes(300, 64, 6)  # some are equal
TABLE = pa.table({"id": range(len(CODES)), "hash": [code.tobytes().hex() for code in CODES]})
SELF = brute_force(CODES, None, 6)
CROSS = [(left, right + 100, distance) for left, right, distance in brute_force(CODES[:100], CODES[100:], 6)]


def triples(frame):
    return sorted((row.left_id, row.right_id, row.distance) for row in frame.collect())


def test_the_command_joins_a_table_with_itself(spark, tmp_path, capsys):
    pq.write_table(pa.concat_tables([TABLE, TABLE[:20]]), tmp_path / "hashes.parquet")
    with pytest.raises(SystemExit, match="0"):
        main(["join", str(tmp_path / "hashes.parquet"), "--radius", "6", "-o", str(tmp_path / "pairs.csv"), "--json"])
    header, *rows = csv.reader((tmp_path / "pairs.csv").read_text().splitlines())
    assert header == ["left_id", "right_id", "distance", "exact", "recall"]
    assert sorted(tuple(map(int, row[:3])) for row in rows) == SELF
    assert {distance for *_, distance in SELF} == set(range(7))
    printed = capsys.readouterr()
    assert json.loads(printed.out)["exact"] is True
    assert "comparisons" in printed.err


def test_delta_joins_a_data_frame_with_other_column_names(spark, tmp_path):
    write_deltalake(tmp_path / "left", TABLE[:100])
    right = spark.createDataFrame(TABLE[100:].rename_columns(["my.key", "p`hash"]))
    pairs = join(spark, tmp_path / "left", right, radius=6, right_id_column="my.key", right_hash_column="p`hash")
    assert triples(pairs) == CROSS


def test_explain_counts_a_flood_without_making_it(spark):
    flood = spark.range(100_000).selectExpr("id", "IF(id = 0, 1L, 0L) AS hash")
    plan = join(spark, flood, radius=6, explain=True).first()
    assert (plan.comparisons, plan.expected_pairs_of_hashes, plan.pairs_of_equal_rows) == (1, 1, 99_999 * 99_998 // 2)


def test_an_empty_table_has_no_pairs(spark):
    assert join(spark, spark.createDataFrame(TABLE).limit(0), spark.createDataFrame(TABLE), radius=6).collect() == []


def test_tables_of_different_lengths_and_a_radius_beyond_them_are_refused(spark):
    short, long = (spark.sql(f"SELECT 1 AS id, repeat('a', {digits}) AS hash") for digits in (16, 64))
    with pytest.raises(MediaprintError, match="64 bits and the right 256"):
        join(spark, short, long, radius=3)
    with pytest.raises(MediaprintError, match="from 0 to 64"):
        join(spark, short, radius=65)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("hashes", SELF),
        ("SELECT * FROM hashes, LATERAL hamming_blocks(hash, 3)", SELF),
        ("SELECT *, IF(id < 100, 'left', 'right') AS side FROM hashes, LATERAL hamming_blocks(hash, 3)", CROSS),
    ],
)
def test_sql_joins(spark, table, expected):
    register_join(engine_of(spark))
    spark.createDataFrame(TABLE).createOrReplaceTempView("hashes")
    assert triples(spark.sql(f"SELECT * FROM hamming_join(TABLE({table}), radius => 6)")) == expected


def test_sql_names_a_bad_row(spark):
    register_join(engine_of(spark))
    with pytest.raises(Exception, match="The row 'b', 'fg' is not"):
        spark.sql("SELECT * FROM hamming_join(TABLE(VALUES ('a', 'ff'), ('b', 'fg') AS t(id, hash)), 1)").collect()
