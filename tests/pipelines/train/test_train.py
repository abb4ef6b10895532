import json
import shlex

import numpy as np
import pyarrow as pa
import pytest

import mediaprint
from corpus import drift, texture, write_video
from mediaprint.errors import MediaprintError
from mediaprint.features.moments import MomentsFeatures
from mediaprint.features.training import training_set_of
from mediaprint.lake.folder import LakeFolder
from mediaprint.media.video import Video
from mediaprint.media.video_clips import Clip, as_video
from mediaprint.models.model import Model
from mediaprint.pipelines.train.vectors import hash_vectors, summarise_vectors, train_vectors

VECTORS = np.random.default_rng(0).standard_normal((3000, 24)) * np.linspace(3, 1, 24)


def table(spark, **columns):
    rows = {name: [None if row is None else list(row) for row in values] for name, values in columns.items()}
    return spark.createDataFrame(pa.table({"id": range(len(next(iter(rows.values())))), **rows}))


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage")
    for seed in range(3):
        write_video(drift(seed, 8), folder / f"{seed}.mp4")
    texture(0).save(folder / "still.png")
    (folder / "broken.mp4").write_bytes((folder / "0.mp4").read_bytes()[:200])
    return folder


@pytest.mark.parametrize("partitions", [1, 7])
def test_the_covariance_is_numpys_however_the_rows_are_split(spark, partitions):
    values = VECTORS + 1e7
    found = summarise_vectors(table(spark, v=values).repartition(partitions), "v")
    np.testing.assert_allclose(found.contents.settle().spread.covariance, np.cov(values.T), rtol=0, atol=1e-7)


def test_embeddings_are_hashed_as_numpy_would(spark):
    rows = table(spark, **{"my.vector": [*VECTORS, None]})
    model = train_vectors(rows.repartition(3), "my.vector", bits=22)
    assert model.id == train_vectors(rows.coalesce(1), "my.vector", bits=22).id
    hashes = hash_vectors(rows, "my.vector", Model.from_bytes(model.to_bytes())).orderBy("id").toArrow()["hash"]
    projections = VECTORS @ model.basis.weights
    expected = np.packbits(projections > np.median(projections, axis=0), axis=1)
    assert hashes.to_pylist() == [*(code.tobytes().hex() for code in expected), None]


def test_robust_avoids_the_directions_that_edits_disturb(spark):
    edited = VECTORS + np.random.default_rng(1).standard_normal(VECTORS.shape) * np.repeat([3, 0.05], [6, 18])
    rows = table(spark, v=VECTORS, e=edited)
    models = train_vectors(rows, "v", method="robust", edited="e", bits=12), train_vectors(rows, "v", bits=12)
    robust, svd = ((model.basis.bits_of(VECTORS) != model.basis.bits_of(edited)).mean() for model in models)
    assert robust < 0.05 < 0.1 < svd


@pytest.mark.parametrize(
    "vectors, column, message",
    [
        ([[1.0, 2.0], [1.0, 2.0, 3.0]], "v", "differ in length"),
        ([[1.0, float("nan")]], "v", "NaN"),
        ([[1.0, 2.0]], "v", "Too little training data"),
        ([[1.0, 2.0]], "id", "not arrays of numbers"),
        ([[1.0, 2.0]], "w", "no column 'w'"),
    ],
)
def test_bad_vectors_are_named(spark, vectors, column, message):
    with pytest.raises(MediaprintError, match=message):
        train_vectors(table(spark, v=vectors), column, bits=2)


def test_a_trained_model_is_stored_and_indexes_beside_the_built_in_one(spark, command, footage, tmp_path):
    lake, file = tmp_path / "lake", tmp_path / "mine.npz"
    settings = shlex.split("--features moments --method svd --bits 22 --leading-bits 2,2 --parameter window=paper")
    status, out, _ = command(
        "train", footage, "--lake", lake, "--name", "mine", "--save", file, "--key=hush", "--json", *settings
    )
    summary, model = json.loads(out), LakeFolder(lake).model("mine")
    assert status == 0 and (summary["files"], summary["skipped"], summary["vectors"]) == (3, 2, 3 * 61)
    assert model.id == Model.from_bytes(file.read_bytes()).id and model.features.window == "paper"
    assert "hush" not in json.dumps(model.training)

    mediaprint.index(spark, footage, lake, model=["mine", "moments"])
    codes = (
        mediaprint.sql(spark, "SELECT model, hash FROM codewords", lake).toPandas().groupby("model").hash.agg(sorted)
    )
    local = [model.fingerprint(Video((footage / f"{seed}.mp4").open("rb"))).codes for seed in range(3)]
    assert codes["mine"] == sorted(code.tobytes().hex() for code in np.vstack(local))
    assert len(codes["moments"]) == 3 * 61
    assert np.abs(np.unpackbits(np.vstack(local), axis=1, count=22).mean(axis=0) - 0.5).max() < 0.02

    write_video(drift(1, 8)[16:], tmp_path / "excerpt.mp4")
    (found,) = mediaprint.match(spark, tmp_path / "excerpt.mp4", lake, model="moments").collect()
    assert found.reference_path.endswith("1.mp4") and found.reference_start_s == pytest.approx(2, abs=0.3)

    with pytest.raises(MediaprintError, match="already has a different model"):
        mediaprint.train(spark, footage, lake, name="mine", features="moments", method="random", bits=36)


def test_robust_training_on_photos_gives_codes_that_turn_with_the_picture(spark, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for seed in range(40):
        texture(seed, 64).save(photos / f"{seed}.png")
    mediaprint.train(spark, photos, tmp_path / "lake", name="mine", bits=32)
    model = LakeFolder(tmp_path / "lake").model("mine")
    values = np.random.default_rng(0).integers(20, 70, (50, 512))
    turned = [model.encode(values[:, order]) for order in model.features.symmetries]
    assert np.array_equal(model.orientations(model.encode(values)), turned)
    assert model.training["edited_vectors"] > 10 * 40


def test_a_videos_edits_are_seeded_by_its_content():
    video = as_video(Clip(drift(0, 6), 8))
    one, again, other = (
        training_set_of(MomentsFeatures(), True, video, {"media_id": media_id}).changes.settle().spread
        for media_id in ("0a", "0a", "0b")
    )
    # The features are float32, and two runs can differ in their last bit.
    assert one.count > 12 and np.allclose(one.scatter, again.scatter, atol=1e-5)
    assert not np.allclose(one.scatter, other.scatter, atol=1e-2)


def test_features_that_are_bits_need_no_media(command, tmp_path):
    settings = ["--features", "tensor", "--parameter", "hash_length=32", "--key", "7", "--name", "small"]
    assert command("train", "--lake", tmp_path, *settings)[0] == 0
    model = LakeFolder(tmp_path).model("small")
    assert (model.bits, model.features.key, model.basis) == (67, 7, None)


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"features": "moments"}, "no file that moments reads.*still.png"),
        ({"features": "tensor", "method": "svd"}, "bits already"),
        ({"name": "gradient"}, "built-in"),
        ({"radius": 128}, "radius"),
        ({"save": "model.txt"}, r"\.npz"),
    ],
)
def test_a_run_that_cannot_work_says_why(spark, footage, tmp_path, settings, message):
    with pytest.raises(MediaprintError, match=message):
        mediaprint.train(spark, footage / "still.png", tmp_path, **{"name": "mine"} | settings)
