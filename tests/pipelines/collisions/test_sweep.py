"""The sweep, against `match` on the model and radius that it recommends."""

import pandas as pd
import pytest
from PIL import ImageOps

import mediaprint
from corpus import drift, texture, write_video
from mediaprint.pipelines.collisions.sweep import sample
from mediaprint.pipelines.collisions.sweep.choices import Choice, Goal, advice, recommended
from mediaprint.pipelines.collisions.sweep.study import Role

PICTURES, COPIES = 150, 8


@pytest.fixture(scope="module")
def lake(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    for seed in range(PICTURES):
        texture(seed, 64).save(folder / f"{seed}.png")
    for seed in range(COPIES):
        texture(seed, 64).save(folder / f"{seed}-again.jpg", quality=95)
    mediaprint.index(spark, folder, folder / "lake")
    return folder / "lake"


@pytest.fixture(autouse=True)
def few_edits(monkeypatch):
    monkeypatch.setitem(sample.SIZES, "image", sample.Sizes(4500, 8, 8))


def test_copies_are_left_out_of_a_forecast_whether_or_not_dedup_has_run(spark, lake):
    def forecast(**settings):
        return mediaprint.collisions(spark, lake, forecast_times=100, **settings).first()

    with_copies, unknown = forecast(keep_copies=True), forecast()
    mediaprint.dedup(spark, None, lake)
    assert with_copies.known_copies == 0 and with_copies.forecast_candidate_pairs_low > 1000
    for found in (unknown, forecast()):
        assert (found.known_copies, found.files, found.forecast_images) == (COPIES, PICTURES, 100 * PICTURES)
        assert found.forecast_candidate_pairs_low == 0 <= found.forecast_candidate_pairs < 1000


def test_one_command_recommends_a_model_that_match_can_use(command, spark, lake, tmp_path):
    settings = ["--bits", "16,48,64", "--method", "svd,robust", "--recall", "0.9", "--forecast-times", "100"]
    outputs = ["--name", "best", "--show", "radii", "--output", tmp_path / "sweep.csv", "--report", tmp_path / "a.html"]
    code, printed, _ = command("collisions", "--lake", lake, *settings, *outputs)
    assert code == 0 and printed.startswith("For 90% recall among 15,")
    rows = pd.read_csv(tmp_path / "sweep.csv")
    assert set(rows.model) == {"svd-16", "svd-48", "robust-16", "robust-48", "gradient"}  # 64 need more pictures
    for _, curve in rows.groupby("model"):
        assert curve.recall.is_monotonic_increasing and curve.false_candidates.is_monotonic_increasing
        assert curve.radius[curve.chosen].item() == min([*curve.radius[curve.recall >= 0.9], curve.radius.max()])
    (best,) = rows[rows.recommended].itertuples()
    assert best.bits > 16 and best.false_candidates_low <= best.false_candidates <= best.false_candidates_high
    assert best.storage_gb == pytest.approx(best.forecast_images * 6 * best.bits / 8e9, rel=0.05)
    assert "<b>recommended</b>" in (tmp_path / "a.html").read_text()
    ImageOps.mirror(texture(100, 64)).save(tmp_path / "query.jpg")
    matches = mediaprint.match(spark, tmp_path / "query.jpg", lake, model="best").collect()
    assert [(row.reference_path.rpartition("/")[2], row.distance <= best.radius) for row in matches] == [
        ("100.png", True)
    ]


def test_a_sweep_of_video_is_by_the_hour(spark, tmp_path, monkeypatch):
    monkeypatch.setitem(sample.SIZES, "video", sample.Sizes(300, 0, 1))
    for seed in range(6):
        write_video([frame[:48, :64] for frame in drift(seed, 6)], tmp_path / f"{seed}.mp4")
    mediaprint.index(spark, tmp_path, tmp_path / "lake")
    rows = mediaprint.collisions(spark, tmp_path / "lake", method="svd", bits=8, forecast_hours=10, show="radii")
    widest = rows.where("model = 'svd-8' AND radius = 3").first()
    assert (widest.kind, widest.tested, widest.edited_copies, widest.forecast_hours) == (
        "video",
        4,
        11,
        pytest.approx(10),
    )
    assert widest.recall == 1 and widest.false_candidates == pytest.approx(10 * 3600 / 6, rel=0.05)  # every clip
    assert rows.where("recommended").first().model == "gradient"


def test_long_films_give_several_segments_and_no_file_is_both_trained_and_tested_on():
    tasks = sample.tasks_for([7200, 3600, 4, 3600], sample.Sizes(100, 1, 2), True, True)
    assert [len(task.starts_s) for task in tasks] == [50, 25, 1, 25] and 7000 < tasks[0].starts_s[-1] < 7185
    assert [task.role == Role.TRAINING for task in tasks] == [False, True, False, False]
    assert [task.is_edited for task in tasks] == [True, True, True, False]


@pytest.mark.parametrize(
    "false_candidates, recall, expected",
    [
        ((900, 0.8, 0.1, 0.01), 0.96, "b"),
        ((900, 50, 22, 20), 0.96, "in use"),
        ((9, 5, 2, 1), 0.5, "d"),
        ((9e5, 5e5, 2e5, 1e5), 0.96, "d"),
    ],
)
def test_the_shortest_code_that_is_good_enough_is_recommended(false_candidates, recall, expected):
    models = zip(("a", "b", "in use", "d"), (32, 64, 256, 256), false_candidates, strict=True)
    choices = [Choice(name, "svd", bits, 5, recall, n, n / 2, 2 * n, False, 1, 1, True) for name, bits, n in models]
    best = recommended(choices, goal := Goal(1e6, 0.95, images=1e6), "in use")
    assert best.model == expected
    assert advice(choices, best, goal).startswith("Nothing gives 95%") == (expected == "d")


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"recall": 95}, "such as 0.95"),
        ({"bits": 1024}, "1 to 512 bits"),
        ({"method": "pca"}, "Unknown method"),
        ({"features": "moments"}, "6 distinct videos"),
        ({"model": "tensor", "bits": 64}, "bits already"),
        ({"name": "gradient"}, "built-in model"),
        ({"sweep": True, "probe": "default"}, "takes no probe"),
    ],
)
def test_a_sweep_that_cannot_be_made_is_refused(spark, lake, settings, message):
    with pytest.raises(mediaprint.MediaprintError, match=message):
        mediaprint.collisions(spark, lake, **settings)
