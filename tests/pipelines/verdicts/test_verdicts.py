"""Verdicts in a lake, and the operations that obey them."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import ImageOps

import mediaprint
from corpus import drift, name_of, photo, texture, write_video
from mediaprint import MediaprintError, dedup, load_verdicts, mark, match, unmark, verdicts
from mediaprint.lake.folder import LakeFolder
from mediaprint.lake.lease import writer_lease
from mediaprint.pipelines.verdicts import log
from planned_files import write


@pytest.fixture
def empty_lake(tmp_path):
    return LakeFolder(tmp_path / "lake [1]", create=True).path


@pytest.fixture
def files(tmp_path):
    return [write(tmp_path / f"{number}.jpg", bytes([number])) for number in range(24)]


def drops(plan):
    return {name_of(row.path): name_of(row.keeper_path) for row in plan.where("NOT keep").collect()}


def test_dedup_obeys_through_renames_until_the_verdicts_are_taken_back(spark, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    lake, picture = tmp_path / "lake", photo("astronaut")
    picture.save(folder / "a.png", compress_level=1)
    for name, side in (("kept", 384), ("other", 320)):
        picture.resize((side, side)).save(folder / f"{name}.jpg", quality=90)
    texture(1, 200).save(folder / "x.png"), texture(2).save(folder / "y.png")
    before = drops(dedup(spark, folder, lake))
    assert before == {"kept.jpg": "a.png", "other.jpg": "a.png"}

    mark(lake, "keep", folder / "kept.jpg")
    mark(lake, "distinct", folder / "other.jpg", folder / "a.png")
    mark(lake, "copy", folder / "y.png", folder / "x.png")
    for name in ("kept", "other"):
        (folder / f"{name}.jpg").rename(folder / f"{name} renamed.jpg")
    assert drops(plan := dedup(spark, folder, lake)) == {"y.png": "x.png"} and plan.count() == 5
    assert mediaprint.sql(spark, "SELECT * FROM verdicts", lake).count() == 3

    unmark(lake, "keep", folder / "kept renamed.jpg")
    unmark(lake, *(verdict.id for verdict in verdicts(lake)))
    assert drops(dedup(spark, None, lake)) == {"kept renamed.jpg": "a.png", "other renamed.jpg": "a.png"}


def test_match_leaves_out_an_intro_that_the_lake_does_not_hold(spark, tmp_path):
    for name in ("library", "uploads"):
        (tmp_path / name).mkdir()
    lake, intro = tmp_path / "lake", drift(1, 8)
    write_video(intro, tmp_path / "intro.mp4")
    write_video(intro + drift(2, 10), tmp_path / "library/one.mp4")
    write_video(drift(3, 6) + intro, tmp_path / "uploads/only the intro.mp4")
    write_video(drift(2, 10), tmp_path / "uploads/the episode.mp4")
    texture(1).save(tmp_path / "library/a.png"), texture(2).save(tmp_path / "uploads/b.png")
    ImageOps.mirror(texture(1)).save(tmp_path / "uploads/mirrored.png")
    mediaprint.index(spark, tmp_path / "library", lake)

    def found():
        return {name_of(row.query_path): row.relation for row in match(spark, tmp_path / "uploads", lake).collect()}

    assert found().keys() == {"only the intro.mp4", "the episode.mp4", "mirrored.png"}
    mark(lake, "ignore", tmp_path / "intro.mp4", from_s="0:00", to_s=8)
    mark(lake, "distinct", tmp_path / "library/a.png", tmp_path / "uploads/mirrored.png")
    mark(lake, "copy", tmp_path / "library/a.png", tmp_path / "uploads/b.png")
    assert (now := found()).keys() == {"the episode.mp4", "b.png"} and now["b.png"] == "marked"


def test_no_verdict_is_lost_among_writers_or_waits_for_a_run(empty_lake, files, monkeypatch):
    monkeypatch.setattr(log, "MOST_FILES", 3)  # so that files are merged while others are added
    with writer_lease(empty_lake), ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda file: mark(empty_lake, "keep", file), files))
    assert {verdict.path for verdict in verdicts(empty_lake)} == set(map(str, files))


def test_verdicts_are_listed_loaded_and_taken_back(command, empty_lake, files, tmp_path):
    typed = "Verdict;Path;Other path;From;To\nDistinct;0.jpg;1.jpg;;\nignore;2.jpg;;1:30;95,5\ncopy;1.jpg;0.jpg;;\n"
    assert command("mark", "load", write(tmp_path / "typed.csv", typed.encode()), "--lake", empty_lake)[0] == 0
    rows = json.loads(command("mark", "list", "--lake", empty_lake, "--json")[1])["rows"]
    assert [(row["verdict"], row["from_s"], row["to_s"]) for row in rows] == [
        ("ignore", 90, 95.5),
        ("copy", None, None),
    ]

    command("mark", "list", "--lake", empty_lake, "-o", tmp_path / "saved.csv")
    assert command("mark", "undo", "copy", *files[:2], "--lake", empty_lake)[0] == 0
    assert command("mark", "undo", rows[0]["id"], "--lake", empty_lake)[0] == 0 and not verdicts(empty_lake)
    files[2].unlink()
    assert {one.id for one in load_verdicts(empty_lake, tmp_path / "saved.csv")} == {row["id"] for row in rows}


def test_a_wrong_verdict_is_refused_with_its_cause(empty_lake, files, tmp_path):
    twin, half_right = shutil.copy(files[0], tmp_path / "twin.jpg"), b"verdict,path\nkeep,0.jpg\nkeep,gone.jpg\n"
    for action, words in (
        (lambda: mark(empty_lake, "distinct", files[0], twin), "equal bytes"),
        (lambda: mark(empty_lake, "copy", files[0]), "needs two files"),
        (lambda: mark(empty_lake, "keep", tmp_path), "is a folder"),
        (lambda: mark(empty_lake, "ignore", files[0], from_s=9, to_s=3), "end after its start"),
        (lambda: unmark(empty_lake, "keep", files[0]), "no such `keep` verdict"),
        (lambda: load_verdicts(empty_lake, write(tmp_path / "list.csv", half_right)), "verdict 2: .* does not exist"),
    ):
        with pytest.raises(MediaprintError, match=words):
            action()
    assert not verdicts(empty_lake)
