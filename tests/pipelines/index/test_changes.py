"""What a later run makes of failures, moves and missing disks."""

import os
import shutil

import pytest
from blake3 import blake3
from threadpoolctl import threadpool_info, threadpool_limits

import mediaprint
from corpus import codes_in, name_of, texture
from mediaprint import MediaprintError, Reading
from mediaprint.lake.lake import Lake
from mediaprint.lake.run import start_run
from mediaprint.models.catalog import builtin_model
from mediaprint.models.model import Model
from mediaprint.sources import mounts


def save(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        texture(sum(name.encode())).save(folder / name)
    return folder


def statuses(spark, lake, folder):
    return {os.path.relpath(row.path, folder): row.status for row in Lake(spark, lake).view("media").collect()}


def test_what_an_older_reader_failed_is_read_again_once(spark, tmp_path):
    source, lake = save(tmp_path / "source", "good.png", "refused.png", "unknown.png"), tmp_path / "lake"
    mediaprint.index(spark, source, lake)
    codes, target = codes_in(lake), Lake(spark, lake)
    ids = {name_of(row.path): row.media_id for row in target.read("files").collect()}
    with start_run(target, "index"):  # as version 0.1 left them
        prints = target.read("fingerprints").drop("reader")
        failed = prints.where(f"media_id = '{ids['refused.png']}'").selectExpr(
            "media_id", "model", "'corrupt' AS status"
        )
        good = prints.where(f"media_id = '{ids['good.png']}'")
        files = target.read("files").drop("reader", "folders")
        target.replace("fingerprints", failed)
        target.append("fingerprints", good)
        target.replace("files", files.where("path NOT LIKE '%unknown.png'"))
        unknown = files.where("path LIKE '%unknown.png'").drop("media_id", "status")
        target.append("files", unknown.selectExpr("*", "'not_media' AS status"))
    assert sorted(statuses(spark, lake, source).values()) == ["corrupt", "not_media", "ok"]

    assert [mediaprint.index(spark, source, lake).head().read for _ in range(2)] == [2, 0]

    assert set(statuses(spark, lake, source).values()) == {"ok"} and codes_in(lake) == codes


def test_retry_failed_touches_only_the_named_sources_and_equal_bytes_are_identical(spark, tmp_path):
    for folder in ("a", "b"):
        save(tmp_path / folder, "whole.jpg")
        (tmp_path / folder / "cut.jpg").write_bytes((tmp_path / "a/whole.jpg").read_bytes()[: 100 + ord(folder)])
        (tmp_path / folder / "layers.psd").write_bytes(b"8BPS\0\1" + bytes(99))
        (tmp_path / folder / "notes.doc").write_text("equal, and no media")
    lake = tmp_path / "lake"
    plan = mediaprint.dedup(spark, [tmp_path / "a", tmp_path / "b"], lake).collect()
    assert sorted(name_of(row.path) for row in plan if not row.keep) == ["layers.psd", "whole.jpg"]
    before = statuses(spark, lake, tmp_path)

    summary = mediaprint.index(spark, tmp_path / "a", lake, reading=Reading(retry_failed=True)).head()

    assert (summary.read, summary.failed, summary.skipped) == (3, 1, 2)
    assert statuses(spark, lake, tmp_path) == before and Lake(spark, lake).read("fingerprints").count() == 4


def test_a_broken_installation_stops_the_run_and_stores_no_verdict(spark, tmp_path, monkeypatch):
    source, lake = save(tmp_path / "source", "a.webp"), tmp_path / "lake"
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['PIL._webp'] = None")
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        patch.setattr("mediaprint.engine.isolation._idle", [])
        with pytest.raises(Exception, match="not of the file, stopped it at .*a.webp"):
            mediaprint.index(spark, source, lake)
    assert statuses(spark, lake, source) == {}


def test_a_file_that_crashes_its_decoder_still_has_its_content_hash(spark, tmp_path, monkeypatch):
    source = save(tmp_path / "source", "a.png")
    (tmp_path / "sitecustomize.py").write_text(
        "import os, PIL.PngImagePlugin as png; png.PngImageFile = lambda _: os._exit(9)"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("mediaprint.engine.isolation._idle", [])
    mediaprint.index(spark, source, tmp_path / "lake")
    [row] = Lake(spark, tmp_path / "lake").view("media").collect()
    assert (row.status, row.media_id) == ("crashed", blake3((source / "a.png").read_bytes()).hexdigest(16))


def test_hash_uses_one_blas_thread_and_gives_the_others_back(tmp_path, monkeypatch):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info()}

    model, during, real = builtin_model("tensor"), [], Model.fingerprint
    monkeypatch.setattr(Model, "fingerprint", lambda *given: during.append(threads()) or real(*given))
    with threadpool_limits(2):
        before = threads()
        assert "hash" in next(mediaprint.hash_files(save(tmp_path, "a.png"), model))
        assert (during, threads()) == ([{1}], before)


def test_rows_stay_while_their_disk_is_away_and_go_when_deleted(spark, tmp_path):
    source = save(tmp_path / "source", "a.png", "disk/2020/b.png", "emptied/c.png", "deleted/d.png")
    lake = tmp_path / "lake"
    mediaprint.index(spark, source, lake)
    (source / "disk").rename(tmp_path / "away")
    (source / "disk").mkdir()
    (source / "emptied/c.png").unlink()
    shutil.rmtree(source / "deleted")

    assert mediaprint.index(spark, source, lake).head().removed == 2

    assert sorted(statuses(spark, lake, source)) == ["a.png", "disk/2020/b.png"]


def test_a_mount_point_that_went_with_its_disk_is_noticed(tmp_path, monkeypatch):
    disk = save(tmp_path / "media/disk", "photos/a.png")
    save(tmp_path / "media", "other.png")
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: path == disk)
        marks = mounts.FolderMarks().of(f"{disk}/photos/a.png")
    shutil.rmtree(disk)
    above = set(map(str, disk.parents))
    assert mounts.absent_disk(f"{disk}/photos", marks, above) == str(disk)
    assert mounts.absent_disk(f"{disk}/photos", marks.replace("m", ""), above) is None


def test_a_renamed_source_leaves_the_plan_and_a_deleted_one_stays_as_references(spark, tmp_path):
    old, lake = save(tmp_path / "old", "a.png", "b.png", "c.png"), tmp_path / "lake"
    archive = save(tmp_path / "archive", "x.png", "y.png", "z.png")
    backup = shutil.copytree(old, tmp_path / "backup")
    mediaprint.index(spark, [old, archive, backup], lake)
    new = old.rename(tmp_path / "new")
    (new / "c.png").unlink()
    (archive / "x.png").rename(new / "x.png")
    shutil.rmtree(archive)

    plan = mediaprint.dedup(spark, new, lake).collect()

    assert sorted(os.path.relpath(row.path, tmp_path) for row in plan) == [
        *("archive/y.png", "archive/z.png", "backup/a.png", "backup/b.png", "backup/c.png"),
        *("new/a.png", "new/b.png", "new/x.png"),
    ]


def test_trash_is_counted_and_read_only_when_named_and_excluded_files_leave(spark, tmp_path, command):
    hidden = ["$RECYCLE.BIN/S-1/t.png", "x/@eaDir/a.png/thumb.png", "x/.trashed-17-u.png"]
    source, lake = (
        save(tmp_path / "source", "a.png", "trash/b.png", "x/raw/c.png", "x/d.gif", *hidden),
        tmp_path / "lake",
    )
    summary = mediaprint.index(spark, source, lake).head()
    assert (summary.files, summary.ignored) == (4, 3)
    mediaprint.index(spark, source / "$RECYCLE.BIN", lake)

    code, _, messages = command("index", source, "--lake", lake, "--exclude", "raw", "--exclude", "*.gif")

    assert code == 0 and "thumbnail folders: 3." in messages
    assert sorted(statuses(spark, lake, source)) == [hidden[0], "a.png", "trash/b.png"]


def test_no_command_or_function_writes_over_its_source(spark, tmp_path, command):
    save(tmp_path, "a.png")
    (manifest := tmp_path / "list.csv").write_text("path\na.png\n")
    code, _, messages = command("dedup", manifest, "--lake", tmp_path / "lake", "-o", manifest)
    assert code == 1 and "is a source" in messages and not (tmp_path / "lake").exists()
    with pytest.raises(MediaprintError, match="is a source"):
        mediaprint.export(mediaprint.index(spark, manifest, tmp_path / "lake"), manifest)
    assert manifest.read_text() == "path\na.png\n"
