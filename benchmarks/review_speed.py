"""The review page on a lake of a million files, timed in Chromium: python benchmarks/review_speed.py WORK_FOLDER

The tables are written directly. Three files in ten are in pairs, and the least certain pairs are real JPEG files.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
from PIL import Image
from playwright.sync_api import sync_playwright
from skimage import data

from harness import MEDIAPRINT
from mediaprint.lake.delta import writable_table
from mediaprint.lake.folder import LakeFolder
from mediaprint.lake.snapshot import Snapshot
from mediaprint.pipelines.apply.moving import content_id
from mediaprint.storage.store import find

REAL_PAIRS = 30
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
BOTH_SHOWN = "name => [...document.querySelectorAll('.medium')].filter(one => one.alt.startsWith(name)).length == 2"
TIMED_KEY = """([key, selector, text, count]) => new Promise(resolve => {
    const began = performance.now(), seen = () => [...document.querySelectorAll(selector)]
        .filter(one => (one.alt ?? one.textContent).includes(text)).length >= count;
    const look = () => seen() ? resolve(performance.now() - began) : requestAnimationFrame(look);
    document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
    look();
})"""


def real_files(folder, width):
    photo = Image.fromarray(data.coffee()).resize((width, width * 3 // 4), Image.Resampling.BICUBIC)
    grain = np.random.default_rng(0).integers(0, 8, (photo.height, photo.width, 1), np.uint8)
    for pair in range(REAL_PAIRS):
        image = Image.fromarray(np.roll(np.minimum(photo, 247) + grain, 9 * pair, axis=1))
        for name, quality in (("original", 92), ("copy", 70)):
            image.save(path := folder / f"{pair:02} {name}.jpg", quality=quality)
            yield str(path)


def write_lake(lake, real, count):
    chance, numbers = np.random.default_rng(1), np.arange(count)
    digits = chance.bytes(16 * count).hex()
    ids = [*map(content_id, real), *(digits[32 * row : 32 * row + 32] for row in range(len(real), count))]
    made_up = (f"/srv/media/{('photos', 'backup')[n % 2]}/{n // 20_000}/{n // 200}/IMG_{n:07}.jpg" for n in numbers)
    paths = pa.array([real[row] if row < len(real) else path for row, path in enumerate(made_up)])
    alone, keepers = numbers >= 0.3 * count, pa.array(numbers // 2 * 2, mask=numbers >= 0.3 * count)
    kept = alone | (numbers % 2 == 0)
    entries = [find(path) for path in real]
    columns = {
        "path": paths,
        "media_id": ids,
        "size": [*(entry.size for entry in entries), *chance.integers(10**5, 10**7, count - len(real)).tolist()],
        "stamp": [*(entry.stamp for entry in entries), *(f"{n}-1700000000{n:09}" for n in numbers[len(real) :])],
        "keep": kept,
        "reason": np.where(alone, "no copy found", np.where(kept, "best copy", "same copy of its keeper")),
        "group_id": pa.array([one[:16] for one in ids]).take(keepers),
        "keeper_path": paths.take(keepers),
        "keeper_media_id": pa.array(ids).take(keepers),
        "relation": pa.array(np.full(count, "same"), mask=kept),
        "score": pa.array(0.97 + 0.03 * numbers / count, mask=kept),
    }
    constants = {"collection": "default", "kind": "image", "status": "ok", "run_id": "20260101T000000.000-0000"}
    rows = pa.table(columns | {name: pa.repeat(value, count) for name, value in constants.items()})
    rows = rows.take(chance.permutation(count))
    LakeFolder(lake, create=True)
    for table in ("files", "decisions"):
        stored = Snapshot(str(lake), table, writable_table(str(lake), table))
        whole = [rows[f.name] if f.name in rows.schema.names else pa.nulls(count, f.type) for f in stored.schema]
        stored.replace([pa.Table.from_arrays(whole, schema=stored.schema)])


def cpu_seconds(server):
    return sum(sum(one.cpu_times()[:2]) for one in (server, *server.children(recursive=True)))


def measure(page, lake):
    shutil.rmtree(lake / "verdicts", ignore_errors=True)
    began = time.perf_counter()
    server = psutil.Popen([MEDIAPRINT, "review", "--lake", lake], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        page.goto(server.stdout.readline().decode().strip())
        page.wait_for_selector("#facts b")
        result = {"list_s": time.perf_counter() - began}
        page.wait_for_function(BOTH_SHOWN, arg="00")
        result |= {"pictures_s": time.perf_counter() - began, "server_cpu_s": cpu_seconds(server)}
        times = {"next_after_a_second_ms": [], "next_at_once_ms": [], "verdict_ms": []}
        for pair in range(1, REAL_PAIRS):
            page.wait_for_timeout(1000 * (is_unhurried := pair < REAL_PAIRS // 2))
            took = page.evaluate(TIMED_KEY, ["ArrowDown", ".medium", f"{pair:02} ", 2])
            times["next_after_a_second_ms" if is_unhurried else "next_at_once_ms"].append(took)
        for count in range(1, 11):
            page.wait_for_timeout(500)
            times["verdict_ms"].append(page.evaluate(TIMED_KEY, ["n", "#totals", f" {count} verdict", 1]))
            page.keyboard.press("ArrowUp")
        result |= {name: statistics.median(values) for name, values in times.items()}
        result["folders_ms"] = page.evaluate(TIMED_KEY, ["2", "#folders td", "/backup", 1])
        return result | {"server_gb": server.memory_info().rss / 1e9}
    finally:
        server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=int, default=1_000_000)
    parser.add_argument("--width", type=int, default=1024, help="of the real pictures")
    given = parser.parse_args()
    folder = given.folder.resolve() / f"{given.files}-{given.width}"
    if not folder.exists():
        folder.mkdir(parents=True)
        write_lake(folder / "lake", list(real_files(folder, given.width)), given.files)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        figures = measure(browser.new_page(viewport={"width": 1440, "height": 860}), folder / "lake")
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))
