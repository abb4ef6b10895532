import json
import os
import shutil

import pytest
from PIL import Image

import mediaprint
from corpus import codes_in, drift, name_of, texture, write_video
from mediaprint import MediaprintError, Reading
from mediaprint.lake.lake import Lake
from mediaprint.sources.locating import locate


def media(spark, lake):
    return {name_of(row.path): row for row in Lake(spark, lake).view("media").collect()}


def test_every_file_gets_a_row_whatever_its_name_or_content(spark, tmp_path):
    source = tmp_path / "source [1]"
    source.mkdir()
    names = [
        "_DSC0001.JPG",
        ".hidden.jpg",
        "a {b} [c] *?.jpg",
        "né 100%20#.txt",
        "line\nbreak",
        os.fsdecode(b"\xe9.jpg"),
    ]
    for seed, name in enumerate(names):
        texture(seed).save(source / name, "JPEG")
    (source / "empty.jpg").touch()
    (source / "notes.jpg").write_text("no picture")
    (source / "cut.jpg").write_bytes((source / names[0]).read_bytes()[:100])
    Image.new("RGB", (99, 99), "navy").save(source / "flat.png")
    os.mkfifo(source / "pipe.jpg")
    (source / "link.jpg").symlink_to(source / names[0])
    (source / "loop").symlink_to(tmp_path)
    texture(9).save(tmp_path / "outside.jpg")

    summary = mediaprint.index(spark, [source, source / names[0]], source / "lake").head()

    rows = media(spark, source / "lake")
    bad = {"empty.jpg": "empty", "notes.jpg": "not_media", "cut.jpg": "corrupt", "flat.png": "blank"}
    assert {name: row.status for name, row in rows.items()} == dict.fromkeys([*names[:-1], "%E9.jpg"], "ok") | bad
    assert all(bool(row.error) == (name in bad) for name, row in rows.items())
    assert (summary.files, summary.failed, summary.skipped) == (10, 2, 1)
    assert all(locate(row.path)["size"] == row.size for row in rows.values())
    assert mediaprint.index(spark, source, source / "lake").head().read == 0
    with pytest.raises(MediaprintError, match="2 of 9 .1 corrupt, 1 empty"):
        mediaprint.index(spark, source, source / "lake", reading=Reading(max_failed=0.2))


def test_a_second_run_follows_the_changes_and_an_empty_source_erases_nothing(spark, tmp_path):
    source, lake = tmp_path / "source", tmp_path / "lake"
    source.mkdir()
    for seed in range(4):
        texture(seed).save(source / f"{seed}.png")
    mediaprint.index(spark, source, lake, reading=Reading(batch_files=2, thumbnails=False))
    before = media(spark, lake)

    (source / "0.png").unlink()
    texture(11).save(source / "1.png")
    shutil.copy(source / "2.png", source / "4.png")
    summary = mediaprint.index(spark, source, lake).head()

    after = media(spark, lake)
    assert (summary.files, summary.read, summary.removed) == (4, 2, 1)
    assert sorted(after) == ["1.png", "2.png", "3.png", "4.png"]
    assert after["1.png"].media_id != before["1.png"].media_id
    prints = Lake(spark, lake).read("fingerprints").collect()
    assert len(prints) == len({row.media_id for row in prints}) == 5
    assert not any(row.thumbnail for row in prints)
    shown = mediaprint.sql(spark, "SELECT DISTINCT media_id FROM codewords", lake).collect()
    assert {row.media_id for row in shown} == {row.media_id for row in after.values()}

    shutil.rmtree(source)
    with pytest.raises(MediaprintError, match="does not exist"):
        mediaprint.index(spark, source, lake)
    source.mkdir()
    mediaprint.index(spark, source, lake)
    assert media(spark, lake) == after


def test_a_long_video_split_over_tasks_has_the_codes_of_one_pass(spark, tmp_path):
    video = tmp_path / "long.mp4"
    write_video(drift(3, 310, rate=1), video, rate=1)
    shutil.copy(video, tmp_path / "again.mp4")
    mediaprint.index(spark, tmp_path / "*.mp4", tmp_path / "lake")

    [stored] = codes_in(tmp_path / "lake")
    with video.open("rb") as file:
        from mediaprint.media.opening import open_media

        whole = Lake(spark, tmp_path / "lake").model().fingerprint(open_media(file))
    assert stored["time_s"] == whole.time_s.tolist() and stored["time_s"][-1] > 300
    assert b"".join(stored["codes"]) == whole.codes.tobytes()
    assert Lake(spark, tmp_path / "lake").read("fingerprints").head().thumbnail == whole.thumbnail


def test_a_lake_refuses_a_newer_format_and_a_folder_in_other_use(spark, corpus, lake_copy):
    with pytest.raises(MediaprintError, match="neither empty nor a lake"):
        mediaprint.index(spark, corpus, corpus)
    (lake_copy / "mediaprint.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(MediaprintError, match="upgrade mediaprint"):
        mediaprint.status(spark, lake_copy)
