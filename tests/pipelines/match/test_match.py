import shutil

import numpy as np
import psutil
import pytest
from PIL import Image, ImageOps

import mediaprint
from corpus import drift, name_of, photo, texture, write_video
from mediaprint import MediaprintError
from mediaprint.engine.rows import frame_of
from mediaprint.lake.lake import Lake
from mediaprint.lake.run import start_run
from mediaprint.lake.schemas import TABLES
from mediaprint.pipelines.contents import fingerprints_among


def without_run(row):
    return str(row.asDict() | {"run_id": None})


def outcomes(spark, lake):
    return {name_of(row.path): row.outcome for row in mediaprint.sql(spark, "SELECT * FROM queries", lake).collect()}


def test_queries_find_their_sources_and_are_answered_once(spark, corpus, lake_copy, tmp_path, as_if_large):
    (queries := tmp_path / "queries").mkdir()
    shutil.copy(corpus / "chelsea.png", queries / "equal.png")
    photo("chelsea").save(queries / "recompressed.jpg", quality=85)
    ImageOps.expand(photo("chelsea").rotate(90, expand=True), 30, "red").save(queries / "turned.jpg")
    frames = drift(1, 10)
    write_video([*drift(5, 2), *frames[24:64]], queries / "excerpt.mp4")
    Image.fromarray(frames[48]).save(queries / "frame.png")
    texture(7).save(queries / "unrelated.png")
    (queries / "broken.jpg").write_text("no picture")
    large = shutil.copytree(lake_copy, tmp_path / "large")

    rows = mediaprint.match(spark, queries, lake_copy).collect()

    found = {(name_of(row.query_path), name_of(row.reference_path)): row for row in rows}
    assert {pair: row.relation for pair, row in found.items()} == {
        ("equal.png", "chelsea.png"): "identical",
        ("recompressed.jpg", "chelsea.png"): "same",
        ("turned.jpg", "chelsea.png"): "edited",
    } | {(query, film): "edited" for query in ("excerpt.mp4", "frame.png") for film in ("film.mp4", "film-again.mp4")}
    excerpt = found["excerpt.mp4", "film.mp4"]
    assert (excerpt.query_start_s, excerpt.query_end_s) == pytest.approx((2, 7), abs=0.5)
    assert excerpt.reference_start_s - excerpt.query_start_s == pytest.approx(1, abs=0.25)
    assert (excerpt.query_coverage, excerpt.reference_coverage) == pytest.approx((5 / 7, 0.5), abs=0.1)
    assert found["frame.png", "film.mp4"].reference_start_s == pytest.approx(6, abs=0.3)
    first = outcomes(spark, lake_copy)
    assert (first["unrelated.png"], first["broken.jpg"], first["turned.jpg"]) == ("no_match", "unreadable", "matched")
    assert mediaprint.sql(spark, "SELECT * FROM media WHERE path LIKE '%/queries/%'", lake_copy).count() == 0

    photo("coffee").save(queries / "later.jpg")
    again = mediaprint.match(spark, queries, lake_copy, only_new=True).collect()
    assert {name_of(row.query_path) for row in again} == {"later.jpg"}
    assert outcomes(spark, lake_copy)["turned.jpg"] == "already_answered"
    assert mediaprint.sql(spark, "SELECT * FROM match_history", lake_copy).count() == len(rows) + len(again)

    as_if_large()
    scanned = mediaprint.match(spark, queries, large).collect()
    assert set(map(without_run, scanned)) == set(map(without_run, rows + again))
    assert mediaprint.sql(spark, "SELECT * FROM runs WHERE timings['scan'] > 0", large).count() == 1


def test_a_stored_collection_is_matched_with_a_model_that_has_not_seen_it(spark, lake_copy, tmp_path):
    photo("chelsea").save(tmp_path / "leak.jpg", quality=85)
    mediaprint.index(spark, tmp_path / "leak.jpg", lake_copy, collection="test")
    with pytest.raises(MediaprintError, match="no collection 'trian'; it has: default, test"):
        mediaprint.match(spark, None, lake_copy, query_collection="test", against="trian")
    [row] = mediaprint.match(spark, None, lake_copy, query_collection="test", model="tensor").collect()
    assert (name_of(row.query_path), name_of(row.reference_path), row.relation) == ("leak.jpg", "chelsea.png", "same")


def test_a_list_of_hashes_gives_unverified_matches(spark, corpus, tmp_path):
    [known] = mediaprint.hash_files(corpus / "coffee.png", "pdq")
    (tmp_path / "known.csv").write_text(f"id,hash\ncase 7,{known['hash']}\nother,{'5a' * 32}\n")
    queries = [corpus / "more/coffee-web.webp", corpus / "chelsea.png"]
    [row] = mediaprint.match(spark, queries, tmp_path / "lake", hashes=tmp_path / "known.csv").collect()
    assert (name_of(row.query_path), row.reference_path, row.verified) == ("coffee-web.webp", "case 7", False)
    assert row.distance <= 31
    assert Lake(spark, tmp_path / "lake").read("fingerprints").where("thumbnail IS NOT NULL").isEmpty()
    assert not Lake(spark, tmp_path / "lake").has_rows("local_codes")


@pytest.mark.skipif(not psutil.LINUX, reason="it reads Linux's count of bytes")
def test_a_look_up_of_a_few_contents_reads_few_of_the_thumbnails(spark, tmp_path):
    random, lake = np.random.default_rng(0), Lake(spark, tmp_path, create=True)
    rows = [{"media_id": f"{number:032x}", "thumbnail": random.bytes(2000), "model": "m"} for number in range(15_000)]
    with start_run(lake, "plant"):
        lake.append(
            "fingerprints",
            frame_of(spark, rows, TABLES["fingerprints"]).repartition(1).sortWithinPartitions("media_id"),
        )
    ids = frame_of(spark, rows[::1000], "media_id STRING")
    found = fingerprints_among(lake.read("fingerprints"), ids, 15, len(rows)).select("thumbnail")
    engine = psutil.Process()
    found.limit(1).collect()  # loads modules, whose bytes would count too
    before = engine.io_counters().read_chars
    assert {row.thumbnail for row in found.collect()} == {row["thumbnail"] for row in rows[::1000]}
    assert engine.io_counters().read_chars - before < 2000 * len(rows) / 4
