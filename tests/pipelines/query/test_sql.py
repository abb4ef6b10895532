import numpy as np
import pytest
from deltalake import DeltaTable

import mediaprint
from corpus import name_of
from mediaprint import MediaprintError
from mediaprint.engine.rows import frame_of
from mediaprint.lake.schemas import TABLES, VIEWS


def test_codewords_hold_the_hash_commands_codes_as_hex_and_as_words(spark, corpus, corpus_lake):
    query = "SELECT * FROM codewords JOIN media USING (media_id) WHERE path LIKE '%/film.mp4' AND variant = 0"
    rows = mediaprint.sql(spark, f"{query} ORDER BY time_s;", corpus_lake).collect()
    hashed = [(row["time_s"], row["hash"]) for row in mediaprint.hash_files(corpus / "film.mp4")]
    assert [(row.time_s, row.hash) for row in rows] == hashed
    for row in rows:
        assert list(row.words) == [*np.frombuffer(bytes.fromhex(row.hash), ">i8"), 0, 0, 0, 0]


def test_hamming_equals_a_count_of_differing_bits(spark, corpus_lake):
    mediaprint.register(spark, corpus_lake)
    rng = np.random.default_rng(0)
    pairs = [{"a": rng.bytes(size).hex(), "b": rng.bytes(size).hex().upper()} for size in (3, 8, 32, 33, 64) * 4]
    frame = frame_of(spark, pairs, "a STRING, b STRING")
    for row in frame.selectExpr("a", "b", "hamming(a, b)", "hamming_words(to_words(a), to_words(b))").collect():
        assert row[2] == row[3] == (int(row.a, 16) ^ int(row.b, 16)).bit_count()
    with pytest.raises(Exception, match="one length"):
        spark.sql("SELECT hamming('ff', 'ffff')").collect()


def test_every_name_works_from_a_catalog_and_every_table_in_delta_rs(spark, corpus_lake):
    mediaprint.register(spark, corpus_lake, database="prints")
    counts = {name: count for name in VIEWS if (count := spark.table(f"prints.{name}").count())}
    assert counts.pop("codewords") > 40 and counts.pop("pairs") >= 5
    assert counts == {"media": 10, "decisions": 10, "models": 1, "runs": 1}
    assert spark.sql("SELECT name, prints.hamming('0f', 'ff') FROM prints.models").collect() == [("gradient", 4)]
    pairs = {(*sorted(map(name_of, row[:2])), row.relation) for row in spark.table("prints.pairs").collect()}
    assert {("coffee-web.webp", "coffee.png", "same"), ("film-again.mp4", "film.mp4", "identical")} <= pairs
    for table in TABLES:
        delta = DeltaTable(corpus_lake / table)
        assert (delta.protocol().min_reader_version, delta.protocol().min_writer_version) == (1, 2)
        assert (delta.to_pyarrow_table().num_rows > 0) == (
            table in ("files", "fingerprints", "pairs", "decisions", "runs")
        )


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM delta.`{lake}/files`",
        "WITH x AS (SELECT 1) INSERT OVERWRITE DIRECTORY '{lake}/files' USING csv SELECT * FROM x",
        "FROM media INSERT OVERWRITE DIRECTORY '{lake}/files' USING csv SELECT path",
        "SELECT 1; VACUUM '{lake}/files'",
        "EXECUTE IMMEDIATE 'DELETE FROM decisions'",
        "EXPLAIN DROP VIEW media",
    ],
)
def test_sql_refuses_to_write(spark, lake_copy, statement):
    before = sorted(lake_copy.rglob("*"))
    with pytest.raises(MediaprintError):
        mediaprint.sql(spark, statement.format(lake=lake_copy), lake_copy).collect()
    assert sorted(lake_copy.rglob("*")) == before


def test_registered_names_follow_the_lake(spark, corpus, lake_copy):
    mediaprint.register(spark, lake_copy)
    mediaprint.index(spark, corpus / "more", lake_copy, collection="more", model="tensor")
    assert spark.sql("SELECT count(*) FROM media").head()[0] == 14
    assert sorted(row.name for row in spark.table("models").collect()) == ["gradient", "tensor"]
