"""Kept columns that disagree, and keepers that absorb many edits."""

from mediaprint.engine.rows import frame_of
from mediaprint.lake.schemas import TABLES
from mediaprint.pipelines.labels import MANY_EDITED, label_conflicts, plan_findings


def plan_of(spark, *rows):
    names = ("path", "keeper_path", "keep", "relation", "attributes")
    return frame_of(spark, (dict(zip(names, row, strict=True)) for row in rows), TABLES["decisions"])


def test_each_differing_column_is_listed_and_each_copy_counted_once(spark, caplog):
    plan = plan_of(
        spark,
        ("keeper", "keeper", True, None, {"label": "cat", "owner": None}),
        ("agrees", "keeper", False, "same", {"label": "cat", "owner": None}),
        ("both", "keeper", False, "same", {"label": "dog", "owner": "me"}),
        ("kept", "keeper", True, "edited", {"label": None}),
        ("other columns", "keeper", False, "same", {"caption": "a cat"}),
        ("no columns", "keeper", False, "same", None),
        ("alone", None, True, None, {"label": "bird"}),
    )
    assert sorted(label_conflicts(plan).select("path", "column_name", "value", "keeper_value").collect()) == [
        ("both", "label", "dog", "cat"),
        ("both", "owner", "me", None),
        ("kept", "label", None, "cat"),
    ]
    assert plan_findings(plan) == {"label_conflicts": 2}
    assert "'label' differs from their keeper's: 2, of which 1 are dropped" in caplog.text


def test_only_dropped_edits_make_a_keeper_crowded(spark, caplog):
    kinds = {"same": ("same", False), "kept": ("edited", True), "hub": ("edited", False)}
    rows = [
        (f"{keeper} {number}", keeper, keep, relation, None)
        for keeper, (relation, keep) in kinds.items()
        for number in range(MANY_EDITED)
    ]
    assert plan_findings(plan_of(spark, *rows[:-1])) == {} and not caplog.text
    assert plan_findings(plan_of(spark, *rows)) == {"crowded_keepers": 1}
    assert f"{MANY_EDITED} files are dropped" in caplog.text and ": hub." in caplog.text
