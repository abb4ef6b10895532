import json
import shutil

from corpus import name_of, photo, texture
from mediaprint import apply, dedup, mark, sql, undo
from mediaprint.pipelines.apply import linking


def test_the_lake_follows_and_newer_verdicts_count(spark, command, tmp_path, monkeypatch):
    monkeypatch.setattr(linking, "_reflinked", lambda *_: False)
    (folder := tmp_path / "photos").mkdir()
    lake, quarantine = tmp_path / "lake [1]", folder / "quarantine"
    photo("coffee").save(folder / "a.png", compress_level=1), texture(1).save(folder / "b.png")
    photo("coffee").resize((450, 300)).save(folder / "a small.jpg", quality=90)
    for name in ("b linked.png", "b marked.png"):
        shutil.copy(folder / "b.png", folder / name)
    plan = dedup(spark, folder, lake)
    mark(lake, "keep", folder / "b marked.png")

    def listed():
        return {name_of(row.path) for row in sql(spark, "SELECT path FROM media", lake).collect()}

    def next_run():
        summary = json.loads(command("dedup", folder, "--lake", lake, "--json")[1])
        return summary["files"], summary["read"], summary["drop"]

    result = apply(plan, quarantine=quarantine, link=True, lake=lake)
    assert result.counts == {"moved": 1, "linked": 1, "skipped": 1} and "marked to be kept" in result.skipped[0].problem
    assert "a small.jpg" not in listed() and sql(spark, "SELECT * FROM decisions WHERE NOT keep", lake).count() == 1
    assert next_run() == (4, 0, 0)
    assert undo(quarantine).counts == {"restored": 1} and "a small.jpg" in listed()
    assert next_run() == (5, 0, 1)
