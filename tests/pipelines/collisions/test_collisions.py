"""`collisions` on planted codewords, against counting them by hand."""

import io
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import mediaprint
from mediaprint.engine.rows import frame_of
from mediaprint.errors import MediaprintError
from mediaprint.features.moments import MomentsFeatures
from mediaprint.lake.lake import Lake
from mediaprint.lake.run import start_run
from mediaprint.lake.schemas import TABLES
from mediaprint.models.catalog import builtin_model
from mediaprint.models.model import Model
from mediaprint.pipelines.collisions.equal_codes import lookup_codewords
from mediaprint.report import collision_plots

BITS, HOT = 14, 0x1234
rng = np.random.default_rng(0)
# Every fifth codeword repeats, as in a calm shot.
CODES = {f"{number:03}": np.repeat(rng.integers(0, 2**BITS, 50), [2, 1, 1, 1, 1] * 10) for number in range(100)}
CODES["020"][:40] = CODES["021"][10:15] = HOT
CODES["050"][36:] = CODES["003"][12:36]
PROBE, REST = list(CODES)[:10], list(CODES)[10:]


def occurrences(names):
    return [code for name in names for code in CODES[name].tolist()]


def pairs_in(codes):
    return sum(math.comb(count, 2) for count in Counter(codes).values())


def fingerprint_row(name, codes, model="planted", kind="video"):
    """A crop's code rides along, which no count may include."""
    return {"media_id": name, "model": model, "kind": kind, "status": "ok", "duration_s": 36.0} | {
        "codes": [(int(code) << 2).to_bytes(2) for code in [*codes, HOT]],
        "time_s": [*(np.arange(len(codes)) / 12), 0.0],
        "variant": [0] * len(codes) + [1],
    }


@pytest.fixture(scope="module")
def lake(spark, tmp_path_factory):
    store = Lake(spark, tmp_path_factory.mktemp("planted"), create=True)
    files = [(name, "probe" if name in PROBE else "rest", name) for name in CODES]
    files += [("000", "rest", "copy of 000"), ("030", "rest", "copy of 030"), ("query", "(queries)", "query")]
    prints = [fingerprint_row(name, codes) for name, codes in {**CODES, "query": [HOT], "gone": [HOT]}.items()]
    prints += [fingerprint_row(name, [int(name) % 7], "stills", "image") for name in CODES]
    with start_run(store, "plant"):
        for name in ("planted", "stills"):
            store.save_model(Model(name, MomentsFeatures(), BITS, 1))
        store.append("fingerprints", frame_of(spark, prints, TABLES["fingerprints"]))
        listed = (dict(zip(("media_id", "collection", "path"), file, strict=True)) for file in files)
        store.append("files", frame_of(spark, listed, TABLES["files"]))
    return store.path


@pytest.fixture(scope="module")
def stored(spark, lake):
    curve = mediaprint.collisions(spark, lake, model="planted", probe="probe", against="rest").toPandas()
    names = ("collisions", "collision_curve", "collision_buckets", "collision_hottest", "collision_bits")
    query = "SELECT * FROM {} WHERE model = 'planted' AND probe = 'probe'"
    return {"returned": curve} | {name: mediaprint.sql(spark, query.format(name), lake).toPandas() for name in names}


def test_the_statistics_count_each_listed_content_once(stored):
    (found,), codes = stored["collisions"].itertuples(), occurrences(CODES)
    sizes = np.array(list(Counter(codes).values()))
    within = sum(pairs_in(occurrences([name])) for name in CODES)
    assert (found.files, found.hours, found.codewords, found.distinct_codewords) == (100, 1, 6000, len(sizes))
    assert (found.within_file_pairs, found.between_file_pairs) == (within, pairs_in(codes) - within)
    assert found.mean_collisions == pytest.approx(sizes.mean())
    assert found.mean_per_occurrence == pytest.approx(np.average(sizes, weights=sizes))
    assert found.entropy_bits == pytest.approx(-(sizes / 6000 * np.log2(sizes / 6000)).sum())
    assert dict(stored["collision_buckets"][["size", "buckets"]].to_numpy()) == Counter(sizes)


def test_bits_and_near_pairs_are_those_of_the_codewords(stored):
    codes, files = np.array(occurrences(CODES), np.uint16), np.repeat(np.arange(100), 60)
    bits = codes[:, None] >> np.arange(BITS)[::-1] & 1
    rows = stored["collision_bits"].sort_values("bit")
    np.testing.assert_allclose(rows.ones, bits.mean(axis=0))
    np.testing.assert_allclose(np.stack(rows.correlations), np.corrcoef(bits.T), atol=1e-6)
    near = (np.bitwise_count(codes[:, None] ^ codes) <= 1) & (files[:, None] < files)
    assert stored["collisions"].candidate_pairs[0] == pytest.approx(near.sum())


def test_the_curve_runs_from_the_probe_alone_to_everything(stored):
    curve, probe = stored["returned"], occurrences(PROBE)
    for point, names in ((curve.iloc[0], PROBE), (curve.iloc[-1], CODES)):
        links = Counter(occurrences(names))
        assert point.mean_collisions == pytest.approx(np.mean([links[code] for code in set(probe)]))
        assert point.mean_per_occurrence == pytest.approx(np.mean([links[code] for code in probe]))
    assert len(curve) == 9 and curve.hours.iloc[[0, -1]].tolist() == pytest.approx([0, 0.9])
    assert curve.mean_collisions.is_monotonic_increasing
    pd.testing.assert_frame_equal(stored["collision_curve"][curve.columns], curve)
    (found,) = stored["collisions"].itertuples()
    assert found.slope == pytest.approx(np.ptp(curve.mean_collisions) / 0.9)
    assert (found.uniform_slope, found.slope_per) == (pytest.approx(6000 / 2**BITS), "hour")


def test_the_hottest_codeword_comes_with_its_files(stored):
    first, second = stored["collision_hottest"].head(2).itertuples()
    assert (first.hash, first.occurrences) == (f"{HOT << 2:04x}", occurrences(CODES).count(HOT))
    assert [(row.path, row.occurrences_in_file, row.time_s) for row in (first, second)] == [
        ("020", 40, 0),
        ("021", 5, 10 / 12),
    ]


def test_a_tenth_of_the_corpus_forecasts_all_of_it(command, lake, stored, tmp_path):
    settings = ["--model", "planted", "--collection", "probe", "--forecast-hours", "1", "--output"]
    assert command("collisions", "--lake", lake, *settings, tmp_path / "out.csv")[0] == 0
    forecast, measured = pd.read_csv(tmp_path / "out.csv").iloc[0], stored["collisions"].iloc[0]
    assert forecast.codewords == 600
    for name in ("codewords", "between_file_pairs", "candidate_pairs", "mean_per_occurrence"):
        assert 0.65 < forecast[f"forecast_{name}"] / measured[name] < 1.35


def test_images_grow_by_the_thousand(spark, lake):
    found = mediaprint.collisions(
        spark, lake, model="stills", probe="probe", against="rest", forecast_images=1000, show="statistics"
    ).first()
    assert (found.slope_per, found.slope) == ("1000 images", pytest.approx(1000 / 7))
    assert (found.hours, found.within_file_pairs, found.forecast_codewords) == (0, 0, 1000)


def test_the_lookup_finds_a_shared_stretch_and_its_offset(spark, lake):
    found = lookup_codewords(spark, lake, model="planted", probe="probe", against="rest").toPandas()
    best = found[found.query_path == "003"].iloc[0]
    assert (best.reference_path, best.codewords, best.query_start_s) == ("050", 20, 1)
    assert best.offset_s == pytest.approx(2)
    links = Counter(occurrences([*REST, "000", "030"]))
    assert found.links.sum() == sum(links[code] for code in occurrences(PROBE))


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"probe": "probe"}, "two different collections"),
        ({"probe": "probe", "against": "rst"}, "no collection 'rst'"),
        ({"forecast_hours": -1}, "one size over 0"),
        ({"forecast_images": 10}, "from images"),
        ({"model": "tensor"}, "no codewords of tensor"),
    ],
)
def test_a_question_without_an_answer_is_refused(spark, lake, settings, message):
    with pytest.raises(MediaprintError, match=message):
        mediaprint.collisions(spark, lake, **{"model": "planted"} | settings)


def test_the_plots_draw_what_was_stored(stored):
    curves = collision_plots.collision_curves(stored["collision_curve"])
    sizes = collision_plots.bucket_sizes(stored["collision_buckets"])
    bits = collision_plots.bit_correlations(stored["collision_bits"])
    matrices = collision_plots.projection_matrices(builtin_model("moments"))
    level, slope = (axes.lines[0].get_ydata() for axes in curves.axes)
    assert level.tolist() == stored["returned"].mean_collisions.tolist()
    assert slope[-1] == pytest.approx(stored["collisions"].slope[0])
    assert sizes.axes[0].lines[0].get_ydata()[-1] == stored["collisions"].distinct_codewords[0]
    assert bits.axes[1].images[0].get_array().shape == (BITS, BITS)
    assert [axes.images[0].get_array().shape for axes in matrices.axes] == [(35, 36)] * 8
    for figure in (curves, sizes, bits, matrices):
        figure.savefig(io.BytesIO(), dpi=30)
