"""The page in headless Chromium, worked by the keyboard."""

import csv
import io
import shutil

import numpy as np
import pytest
from PIL import Image

from mediaprint import dedup, verdicts
from mediaprint.review.server import start_review
from servers import require_program

browser_api = pytest.importorskip("playwright.sync_api")
expect = browser_api.expect
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    require_program("chromium")
    expect.set_options(timeout=30_000)
    with browser_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@pytest.fixture
def page(browser, server):
    page, faults, asked = browser.new_page(viewport={"width": 1200, "height": 720}), [], []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: asked.append(request.url))
    page.goto(server.url)
    expect(page.locator("#right img")).to_be_visible()
    yield page
    page.close()
    assert not faults and all(url.startswith(("http://127.0.0.1:", "blob:")) for url in asked)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def show(page, name):
    """Filter by the name, and walk until that file is on the right."""
    press(page, "/")
    expect(page.locator("[name=folder]")).to_be_focused()
    with page.expect_response(lambda response: "/item/" in response.url):
        page.keyboard.insert_text(name)
    press(page, "Enter")
    expect(page.locator("#lines li")).to_have_count(1)
    while name not in (shown := right(page).inner_text()):
        press(page, "ArrowRight")
        expect(right(page)).not_to_have_text(shown, use_inner_text=True)


def right(page):
    return page.locator("#facts > div:last-child .title")


def box(page, selector):
    found = page.locator(selector).bounding_box()
    return np.array([found[name] for name in ("x", "y", "width", "height")])


def test_verdicts_update_the_totals_survive_a_restart_and_give_the_next_plan(page, server, lake, spark):
    totals = page.locator("#totals")
    expect(totals).to_contain_text("4 of 10 files to drop")
    show(page, "small.jpg")
    for key, state, dropped in (("k", "Kept", 3), ("u", "Dropped", 4), ("m", "Keeper", 4), ("n", "Not a copy", 3)):
        press(page, key)
        expect(right(page)).to_contain_text(state)
        expect(totals).to_contain_text(f"{dropped} of 10")
    show(page, "copy of one")
    press(page, "m")
    expect(right(page)).to_contain_text("Keeper")
    server.close()
    assert [verdict.verdict for verdict in verdicts(lake)] == ["distinct", "keeper"]

    with start_review(lake) as again:
        page.goto(again.url)
        expect(totals).to_contain_text("2 verdicts")
        with page.expect_download() as download:
            press(page, "s")
        columns = "path", "keep", "keeper_path", "reason", "group_id"
        downloaded = {tuple(row[name] for name in columns) for row in csv.DictReader(download.value.path().open())}
        planned = dedup(spark, None, lake).selectExpr(*(f"coalesce(CAST({one} AS STRING), '')" for one in columns))
        assert downloaded == set(map(tuple, planned.collect()))

        page.reload()  # now the stored plan has obeyed, and the verdict can still be taken back
        expect(totals).to_contain_text("3 of 10")
        show(page, "small.jpg")
        press(page, "c")
        expect(totals).to_contain_text("4 of 10")


def test_the_difference_is_outlined_and_zoom_and_flip_are_linked(page):
    show(page, "stamped.jpg")
    expect(page.locator("#right .differs")).to_have_count(1)
    outline, picture = box(page, "#right .differs"), box(page, "#right img")
    assert (outline[:2] + outline[2:] / 2 - picture[:2]) / picture[2:] == pytest.approx((510 / 600, 60 / 400), abs=0.02)
    press(page, "+", "+", "Shift+ArrowRight")
    expect(page.locator("#zoom")).to_have_text("4.0×")
    left, other = (box(page, f"#{side} img") - [box(page, f"#{side}")[0], 0, 0, 0] for side in ("left", "right"))
    assert left == pytest.approx(other, abs=1) and left[2] == pytest.approx(4 * picture[2], abs=1)
    for seen, unseen in (("right", "left"), ("left", "right")):
        press(page, "f")
        expect(page.locator(f"#{unseen} img")).to_be_hidden()
        expect(page.locator(f"#{seen} img")).to_be_visible()


def test_names_stay_text_and_a_copied_folder_is_one_line(page, reviewed):
    show(page, "copy of <img")
    expect(right(page)).to_contain_text('<img src=x onerror="document.title=1"> & {{ 7 * 7 }}.png')
    assert page.title().endswith("mediaprint review") and not page.locator("img[src=x]").count()
    press(page, "2")
    expect(page.locator("#folders tbody tr")).to_have_count(1)
    size = sum(file.stat().st_size for file in (reviewed / "backup/2020").iterdir())
    cells = [f"{reviewed}/backup/2020", f"{reviewed}/photos/2020", "all 3", f"{size / 1000:.1f} kB"]
    assert page.locator("#folders td").all_inner_texts()[:4] == cells
    press(page, "k")
    expect(page.locator("#totals")).to_contain_text("1 of 10")


def test_a_match_shows_its_shared_region_and_can_be_rejected(page, lake):
    press(page, "3")
    expect(page.locator("#count")).to_have_text("2 queries")
    show(page, "coffee.png")
    expect(page.locator("#right .shared")).to_have_count(1)
    outline, picture = box(page, "#right .shared"), box(page, "#right img")
    assert outline[2:] / picture[2:] == pytest.approx((510 / 600, 340 / 400), abs=0.03)
    press(page, "n")
    expect(right(page)).to_contain_text("Rejected")
    assert [verdict.verdict for verdict in verdicts(lake)] == ["distinct"]


def test_videos_that_no_browser_reads_play_in_step_from_their_shared_segment(page):
    press(page, "3")
    expect(page.locator("#count")).to_have_text("2 queries")
    show(page, "film.avi")
    expect(page.locator("video")).to_have_count(2)
    press(page, ".", ".")
    page.wait_for_function("() => [...document.querySelectorAll('video')].every(one => one.currentTime > 3.3)")
    press(page, " ")
    page.wait_for_function("() => [...document.querySelectorAll('video')].every(one => one.paused && !one.seeking)")
    shots = (page.locator(f"#{side} video").screenshot() for side in ("left", "right"))
    one, other = (np.asarray(Image.open(io.BytesIO(shot)).convert("L").resize((80, 60)), float) for shot in shots)
    assert one.std() > 20 and np.corrcoef(one.ravel(), other.ravel())[0, 1] > 0.9
