import pytest

from mediaprint import MediaprintError
from mediaprint.engine.rows import frame_of
from mediaprint.pipelines.match.selecting import each_pair_once, selected
from mediaprint.pipelines.match.selection import Selection

COLUMNS = """
    query_path STRING, reference_path STRING, reference_collection STRING, relation STRING, score DOUBLE, distance INT,
    query_start_s DOUBLE, query_end_s DOUBLE, reference_start_s DOUBLE, query_coverage DOUBLE,
    reference_coverage DOUBLE, query_region STRUCT<left: DOUBLE, top: DOUBLE, right: DOUBLE, bottom: DOUBLE>"""


def row(query, reference, score=0.9, span=None, coverage=None, half=None, collection="default"):
    names = {"query_path": query, "reference_path": reference, "reference_collection": collection}
    times = {"query_start_s": span[0], "query_end_s": span[1], "reference_start_s": 0.0} if span else {}
    region = None if half is None else {"left": half / 2, "top": 0.0, "right": half / 2 + 0.5, "bottom": 1.0}
    measures = {"score": score, "distance": 9, "query_coverage": coverage, "reference_coverage": coverage and 0.1}
    return names | times | measures | {"relation": "partial" if region else "edited", "query_region": region}


ROWS = [
    row("film", "long", 0.9, (0.0, 20.0), 0.5),
    row("film", "brief", 0.99, (4.0, 6.0), 0.05),
    row("film", "left", 0.8, (20.0, 40.0), 0.5, half=0),
    row("film", "right", 0.7, (19.5, 40.0), 0.5, half=1),
    row("photo", "close", 0.95),
    row("photo", "loose", 0.6),
]


@pytest.mark.parametrize(
    ("selection", "left_out"),
    [
        (Selection(), set()),
        (Selection(min_seconds=3), {"brief"}),
        (Selection(min_coverage=0.3), {"brief"}),
        (Selection(min_score=0.8), {"right", "loose"}),
        (Selection(best=True), {"brief", "loose"}),
    ],
)
def test_a_selection_leaves_out_rows(spark, selection, left_out):
    kept = selected(frame_of(spark, ROWS, COLUMNS), selection).collect()
    assert sorted(one.reference_path for one in kept) == sorted({one["reference_path"] for one in ROWS} - left_out)


def test_a_pair_within_a_collection_is_listed_once_even_if_only_one_side_finds_it(spark):
    rows = [row("a", "b"), row("b", "a"), row("c", "a"), row("b", "a", collection="other")]
    kept = each_pair_once(frame_of(spark, rows, COLUMNS), "default").collect()
    found = sorted((one.query_path, one.reference_path, one.reference_collection) for one in kept)
    assert found == [("a", "b", "default"), ("b", "a", "other"), ("c", "a", "default")]


def test_a_percentage_is_refused():
    with pytest.raises(MediaprintError, match="from 0 to 1"):
        Selection(min_coverage=50)
