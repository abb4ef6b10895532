import numpy as np
import pandas as pd
import pytest

from mediaprint.models.catalog import builtin_model
from mediaprint.pipelines.evaluate.radius import radius_at_precision, recommended_radius
from mediaprint.pipelines.evaluate.sample import Sample
from mediaprint.pipelines.evaluate.tables import Scores

COUNTS = pd.DataFrame(
    [
        ("paper", "watermark", 0.1, 2, True, 4),
        ("paper", "watermark", 0.2, 20, True, 2),
        ("paper", "watermark", 0.2, 28, False, 1),
        ("paper", "watermark", 0.2, 40, False, 1),
        ("everyday", "crop", None, 10, True, 1),
        ("everyday", "crop", None, None, False, 3),  # these copies came out blank
        ("existing", None, None, 0, True, 5),
        ("unrelated", None, None, 25, False, 10),
        ("unrelated", None, None, 130, False, 990),
    ],
    columns=["family", "edit", "step", "distance", "matched", "pairs"],
)


def scores(counts=COUNTS):
    return Scores(builtin_model("tensor"), counts, files=46, precision=0.9, corpus_size=50)


def test_each_edit_gets_the_papers_statistics():
    crop, watermark = scores().edits()
    assert (crop["pairs"], crop["recall"], crop["mean_distance"], crop["steps"]) == (4, 0.25, 10, None)
    assert (watermark["min_distance"], watermark["max_distance"], watermark["mean_distance"]) == (2, 40, 14.5)
    assert watermark["bit_error_rate"] == 14.5 / 259
    assert (watermark["steps"], watermark["step_distances"]) == ([0.1, 0.2], [2, 27])
    assert (watermark["recall"], watermark["verified_recall"], watermark["recall_at_precision"]) == (7 / 8, 0.75, 0.75)


def test_existing_copies_are_no_false_matches():
    summary, at_30 = scores().summary(), list(scores().thresholds())[30]
    assert (summary["unrelated_pairs"], summary["existing_copies"], summary["false_rate"]) == (1000, 5, 0.01)
    assert (at_30["robustness"], at_30["everyday_recall"], at_30["discrimination"]) == (7 / 8, 0.25, 0.99)
    assert (summary["recall"], summary["precision_radius"]) == ((7 / 8 + 0.25) / 2, 24)


def test_what_was_not_measured_is_null():
    alone = scores(COUNTS[COUNTS.family == "paper"]).summary()
    assert alone["false_rate"] is alone["recall_at_precision"] is alone["recommended_radius"] is None
    assert scores(COUNTS[COUNTS.family == "unrelated"]).summary()["recall"] is None


def test_precision_falls_as_the_corpus_grows():
    recall, false_rate = np.array([0.5, 0.9, 1.0]), np.array([1e-6, 1e-4, 1e-2])
    assert [radius_at_precision(recall, false_rate, files, 0.9) for files in (10, 500, 10**4, 10**6)] == [2, 1, 0, None]


@pytest.mark.parametrize(
    "corpus_size, expected", [(3_000, (68, False)), (3 * 10**9, (48, True)), (10**30, (None, False))]
)
def test_the_recommended_radius_follows_a_known_tail(corpus_size, expected):
    # One pair in 2**(80 - r) lies within r bits.
    within = np.floor(2.0 ** (20 + np.minimum(np.arange(257) - 80, 0)))
    assert recommended_radius(within, corpus_size) == expected


def test_fewer_steps_are_spread_out_and_end_with_the_strongest():
    ten = list(range(1, 11))
    assert [Sample(steps=steps).chosen(ten) for steps in (1, 3, 10)] == [[10], [3, 6, 10], ten]
