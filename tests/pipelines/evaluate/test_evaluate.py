import json
from itertools import combinations

import numpy as np
import pytest

from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Lake
from mediaprint.media.edits import EVERYDAY_EDITS
from mediaprint.media.stills import Still
from mediaprint.media.video_edits import EVERYDAY_VIDEO_EDITS
from mediaprint.models.catalog import builtin_model
from mediaprint.pipelines.evaluate.operation import evaluation_tables
from mediaprint.pipelines.evaluate.sample import Sample
from sample_photos import NAMES, encoded, film, photo


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate")
    files = {f"media/{name}.png": encoded(photo(name, 256)) for name in NAMES[:2]}
    files |= {f"others/{name}.png": encoded(photo(name, 256)) for name in NAMES[2:]}
    files |= {
        "media/film.mp4": film("coffee", 0, 6),
        "media/notes.txt": b"no picture",
        "others/film.mp4": film("astronaut", 0, 6),
        "others/identical.png": files["media/coffee.png"],
        "others/copy.jpg": encoded(photo("chelsea", 256), "JPEG", quality=90),
        "others/cut.png": files["media/coffee.png"][:400],
    }
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


@pytest.fixture(scope="module")
def result(spark, folder):
    settings = {"model": ["gradient", "tensor"], "unrelated": folder / "others", "sample": Sample(edits="everyday")}
    return evaluation_tables(spark, folder / "media", lake=folder / "lake", **settings)


def test_each_model_is_measured_on_what_it_reads(result):
    counts = result.summary.select("model", "kind", "files", "edited_files", "unrelated_pairs", "existing_copies")
    assert [tuple(row) for row in counts.collect()] == [
        ("gradient", "image", 7, 2, 20, 1),
        ("gradient", "video", 2, 1, 1, 0),
        ("tensor", "image", 7, 2, 20, 1),
    ]


def test_recall_tells_the_models_apart(result):
    rows = {(row.model, row.kind, row.edit): row for row in result.edits.collect()}
    assert len(rows) == 2 * len(EVERYDAY_EDITS) + len(EVERYDAY_VIDEO_EDITS)
    assert rows["gradient", "image", "mirror"].verified_recall == 1
    assert rows["gradient", "video", "recompress"].verified_recall == 1
    assert rows["tensor", "image", "mirror"].recall == 0
    assert rows["tensor", "image", "shrink"].recall == 1


def test_unrelated_distances_are_those_of_the_files_codes(result, folder):
    files = [*folder.glob("*/copy.jpg"), *(file for name in NAMES for file in folder.glob(f"*/{name}.png"))]
    codes = [int.from_bytes(builtin_model("tensor").fingerprint(Still(file.read_bytes())).codes) for file in files]
    expected = sorted((one ^ other).bit_count() for one, other in combinations(codes, 2))[1:]  # less the copy
    histogram = result.thresholds.where("model = 'tensor'").orderBy("threshold").toPandas()
    assert np.repeat(histogram.threshold, histogram.unrelated_pairs).tolist() == expected


def test_a_lake_stores_the_tables(spark, result, folder):
    stored = Lake(spark, folder / "lake").view("evaluation_edits").drop("run_id")
    assert sorted(map(str, stored.collect())) == sorted(map(str, result.edits.collect()))


def test_the_command_bounds_its_sample_and_needs_no_lake(command, folder):
    sample = ["--images=3", "--edited-images=1", "--videos=0", "--steps=2", f"--unrelated={folder}/others/coins.png"]
    sources = [folder / "media", *(folder / f"others/{name}.png" for name in NAMES[2:5])]
    code, printed, error = command("evaluate", *sources, *sample, "--json", "--report", folder / "page.html")
    assert code == 0, error
    (summary,) = json.loads(printed)["results"]
    assert (summary["files"], summary["edited_files"], summary["unrelated_pairs"]) == (3, 1, 3)
    assert summary["partial_recall"] >= 5 / 7
    assert "Distance at each step of the ten operations" in (folder / "page.html").read_text()


def test_sources_without_readable_media_are_refused_with_the_cause(spark, folder):
    with pytest.raises(MediaprintError, match=r"no media that tensor can read.*cut\.png"):
        evaluation_tables(spark, [folder / "others/cut.png", folder / "media/film.mp4"], model="tensor")
