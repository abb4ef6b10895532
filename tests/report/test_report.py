"""The page, as headless Chromium shows it."""

import base64
import io
import shutil
import tarfile
from functools import partial

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

import mediaprint
from mediaprint import MediaprintError, mark
from mediaprint.lake.folder import LakeFolder
from mediaprint.media.stills import Still
from mediaprint.models.catalog import builtin_model
from mediaprint.pipelines.collisions.operation import collisions
from mediaprint.pipelines.dedup.operation import dedup
from mediaprint.pipelines.match.operation import match
from mediaprint.report.operation import write_report
from sample_photos import encoded, film, photo
from servers import require_program

ODD_NAME = '<img src=x onerror="document.title=1"> & {{ 7 * 7 }}.jpg'
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def folder(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    files = {
        "media/astronaut.png": encoded(photo("astronaut")),
        f"media/{ODD_NAME}": encoded(photo("astronaut"), "JPEG", quality=90),
        "media/gone.png": encoded(photo("astronaut")[:, ::-1][:480]),
        "media/coffee.png": encoded(photo("coffee", 300)),
        "media/film.mp4": film("rocket", 0, 20),
        "media/cut.png": encoded(photo("coins"))[:400],
        "queries/excerpt.mp4": film("rocket", 10, 15),
        "queries/small.jpg": encoded(photo("coffee", 200), "JPEG"),
        "queries/new.png": encoded(photo("camera", 200)),
    }
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    with tarfile.open(folder / "media/shard.tar", "w") as shard:
        shard.addfile(_member("member.png", files["media/coffee.png"]), io.BytesIO(files["media/coffee.png"]))
    dedup(spark, folder / "media", folder / "lake")
    match(spark, folder / "queries", folder / "lake")
    collisions(spark, folder / "lake")
    (folder / "media/gone.png").write_bytes(encoded(photo("chelsea")))
    return folder


def _member(name, data):
    member = tarfile.TarInfo(name)
    member.size = len(data)
    return member


@pytest.fixture(scope="module")
def browse(spark, folder):
    require_program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)

        def opened(lake, *sections, **settings):
            write_report(spark, lake, folder / "page.html", sections, **settings)
            page = browser.new_page(offline=True)
            page.faults = []
            page.on(
                "request", lambda request: request.url.startswith(("data:", "file:")) or page.faults.append(request)
            )
            page.on("console", lambda message: page.faults.append(message.text))
            page.goto((folder / "page.html").as_uri())
            return page

        yield opened


@pytest.fixture(scope="module")
def open_report(browse, folder):
    return partial(browse, folder / "lake")


@pytest.fixture(scope="module")
def page(open_report):
    return open_report()


def pixels_of(tile):
    data = base64.b64decode(tile.locator("img").get_attribute("src").partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB").resize((32, 32))).astype(int)


def tile_of(page, name):
    return page.locator("#groups .tile", has=page.locator(".name", has_text=name))


def test_it_opens_with_the_totals(page, folder):
    dropped = sum((folder / "media" / name).stat().st_size for name in (ODD_NAME, "coffee.png"))
    assert page.locator(".total b").all_inner_texts() == ["7", "2", f"{dropped / 1000:.1f} kB", "2", "1"]
    assert "cut.png" in page.locator(".failures tr", has_text="corrupt").inner_text()


def test_it_needs_nothing_from_outside_and_every_picture_shows(page):
    assert page.faults == []
    assert page.evaluate("document.images.length > 10 && [...document.images].every(image => image.naturalWidth)")


def test_a_group_marks_its_keeper_and_the_reasons(page):
    marks = page.locator(".group", has_text="astronaut.png").locator(".mark").all_inner_texts()
    assert marks == ["keeper", "drop · same", "keep · edited"]
    assert "same copy of its keeper" in tile_of(page, ODD_NAME).inner_text()


def test_file_names_stay_text(page):
    assert tile_of(page, ODD_NAME).locator(".name").inner_text() == ODD_NAME
    assert page.locator("[onerror]").count() == 0


def test_a_shards_member_is_shown_in_colour(page):
    expected = np.asarray(Image.fromarray(photo("coffee")).resize((32, 32)))
    assert np.abs(pixels_of(tile_of(page, "member.png")) - expected).mean() < 4


def test_a_changed_source_shows_what_was_indexed(page):
    tile = tile_of(page, "gone.png")
    expected = np.asarray(Image.fromarray(photo("astronaut")[:, ::-1][:480]).convert("L").resize((32, 32)))
    assert np.abs(pixels_of(tile) - expected[..., None]).mean() < 4
    assert "stored thumbnail" in tile.inner_text()


def test_a_video_match_is_two_timelines_with_frames(page):
    card = page.locator("#matches .video")
    track, (query, reference) = card.locator(".track").first.bounding_box(), card.locator(".span").all()
    assert query.bounding_box()["width"] / track["width"] > 0.85
    assert (reference.bounding_box()["x"] - track["x"]) / track["width"] == pytest.approx(10 / 20, abs=0.03)
    frames = [pixels_of(frame) for frame in card.locator(".picture").all()]
    assert len(frames) == 6
    assert np.abs(frames[0] - frames[3]).mean() < np.abs(frames[0] - frames[5]).mean() / 2


def test_the_least_certain_are_listed_for_review(page):
    assert page.locator("#review .pair", has_text="gone.png").count() == 1
    assert page.locator("#review .card", has_text="excerpt.mp4").count() == 1


def test_collisions_are_plotted(page):
    assert page.locator("#collisions td").first.inner_text().strip() == "gradient"
    assert page.locator("#collisions .plot h3").all_inner_texts() == [
        "How often codewords repeat",
        "The bits of gradient",
    ]


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_sample_is_stated_and_a_lake_without_thumbnails_shows_no_pictures(open_report, folder):
    LakeFolder(folder / "lake").keeps_thumbnails(False)
    small = open_report("dedup", sample=1)
    LakeFolder(folder / "lake").keeps_thumbnails(True)
    assert "1 of 2 groups" in small.locator("#groups .lead").inner_text()
    assert [small.locator(selector).count() for selector in (".group", "img", "#matches")] == [1, 0, 0]


def test_a_filter_keeps_whole_groups_and_says_what_it_leaves_out(open_report):
    groups = open_report(where="path LIKE '%gone.png' AND '{x}' != '<i>'")
    assert [groups.locator(part).count() for part in (".group", ".group .tile", "#matches", "i")] == [1, 3, 0, 0]
    assert "The matches lack its columns" in groups.locator("#filter").inner_text()
    matches = open_report(where="reference_start_s > 5")
    assert [matches.locator(part).count() for part in ("#matches .video", "#matches .pair", "#groups")] == [1, 0, 0]
    with pytest.raises(MediaprintError, match="SQL condition.*On decisions"):
        open_report(where="colour = 'red'")


def test_labels_regions_and_verdicts_show(spark, browse, tmp_path):
    picture = photo("astronaut")
    files = {"a.png": picture, "b.png": picture, "c.png": photo("coffee"), "d.png": photo("coffee")}
    inset = np.full((700, 900, 3), 200, np.uint8)
    inset[50:350, 500:800] = np.asarray(Image.fromarray(picture).resize((300, 300)))
    for name, pixels in (files | {"query.png": inset}).items():
        (tmp_path / name).write_bytes(encoded(pixels))
    (tmp_path / "list.csv").write_text("path,label\na.png,pilot\nb.png,<i>cook\nc.png,cup\nd.png,cup\n")
    mediaprint.dedup(spark, tmp_path / "list.csv", tmp_path / "lake", keep_column="label")
    mediaprint.match(spark, tmp_path / "query.png", tmp_path / "lake")
    mark(tmp_path / "lake", "keep", tmp_path / "d.png")
    page = browse(tmp_path / "lake")
    assert page.locator("#labels .differs").all_inner_texts() == ["label pilot", "label <i>cook"]
    assert page.locator("#groups .drop .name").all_inner_texts() == ["b.png"]
    query = page.locator("#matches .query").first
    frame, region = (query.locator(part).bounding_box() for part in (".shade", ".region"))
    assert (region["x"] - frame["x"]) / frame["width"] == pytest.approx(500 / 900, abs=0.05)
    assert region["height"] / frame["height"] == pytest.approx(300 / 700, abs=0.08)


def test_a_report_never_overwrites_a_picture(command, spark, folder):
    code, _, error = command("report", "--lake", folder / "lake", "--output", folder / "media/coffee.png")
    assert code == 1 and "holds pictures" in error
    with pytest.raises(MediaprintError, match="ends in .html"):
        write_report(spark, folder / "lake", folder / "plan.csv")


def test_a_file_that_matched_a_hash_list_is_withheld(spark, open_report, folder):
    code = builtin_model("gradient").fingerprint(Still((folder / "queries/new.png").read_bytes())).codes[0]
    (folder / "known.txt").write_text(code.tobytes().hex())
    match(spark, folder / "queries", folder / "lake", model="gradient", hashes=folder / "known.txt")
    listed = open_report("match")
    assert listed.locator("#matches .picture").all_inner_texts() == ["picture withheld", "entry of a hash list"]
    assert listed.locator("img").count() == 0
