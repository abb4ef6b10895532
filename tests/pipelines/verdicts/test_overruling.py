"""Verdicts on plans and matches, without a lake."""

import hashlib
import random
from datetime import timedelta

import pytest

from mediaprint.pipelines.verdicts.matches import rejected
from mediaprint.pipelines.verdicts.overruling import CHOICE, overrule
from mediaprint.pipelines.verdicts.rulings import Part, Rulings, Shared
from mediaprint.pipelines.verdicts.verdict import OF_PAIRS, File, Kind, verdict_on
from mediaprint.sources.companions import Companions


def file(name, folder="/nowhere"):
    """Names with one first letter have equal bytes."""
    return File(f"{folder}/{name}", hashlib.md5(name[0].encode()).hexdigest())


def plan(*groups, protected=(), folder="/nowhere", **facts):
    """In a group, the first is the keeper, and the others are dropped, or kept as edits if they end in +."""
    rows = []
    for group in groups:
        keeper, *others = names = [file(name.rstrip("+"), folder) for name in group.split()]
        for name, own in zip(group.split(), names, strict=True):
            row = dict.fromkeys((*CHOICE, "overruled", "duration_s")) | own._asdict() | facts
            row |= {"keep": own == keeper or name.endswith("+"), "reason": "planned", "status": "ok", "size": 9}
            row |= {"width": 200 - ord(name[0]), "height": 1, "protected": name in protected}
            if others:
                row |= {"keeper_path": keeper.path, "keeper_media_id": keeper.media_id}
                row |= {"group_id": min(one.media_id for one in names)[:16]}
            if own != keeper:
                row["relation"] = "identical" if name[0] == group[0] else "edited" if row["keep"] else "same"
            rows.append(row)
    return rows


def rulings(*lines, folder="/nowhere"):
    made = [verdict_on(Kind(kind), *(file(name, folder) for name in names)) for kind, *names in map(str.split, lines)]
    return Rulings({one.id: one._replace(marked=one.marked + timedelta(n)) for n, one in enumerate(made)}.values())


def drops(rows):
    return {row["path"].rpartition("/")[2]: row["keeper_path"].rpartition("/")[2] for row in rows if not row["keep"]}


@pytest.mark.parametrize(
    ("groups", "verdicts", "expected"),
    [
        (["a b c"], ["keep b"], {"c": "a"}),
        (["a a2 a3"], ["keep a2"], {"a3": "a"}),
        (["a a2 a3"], ["keep a-renamed"], {}),
        (["a b b2 c"], ["distinct b a"], {"b2": "b", "c": "a"}),
        (["a b c"], ["distinct b c"], {}),
        (["a b"], ["distinct a b", "copy a b"], {"b": "a"}),
        (["a b+"], ["copy b a"], {"b": "a"}),
        (["a b+"], ["copy a b", "keep b"], {}),
        (["a", "b b2 c"], ["copy a b"], {"b": "a", "b2": "a"}),  # c was compared with b alone
        (["a b", "c"], ["copy b c"], {"b": "a"}),
        (["a", "b", "c"], ["copy a b", "copy b c"], {"b": "a"}),
        (["a b c"], ["keeper b a", "keeper b c"], {"a": "b", "c": "b"}),
        (["a b c"], ["keeper b a", "keeper b c", "keeper a b", "keeper a c"], {"b": "a", "c": "a"}),
        (["a a2 a3"], ["keeper a3 a"], {"a": "a3", "a2": "a3"}),
        (["a a2 b"], ["ignore a"], {}),
        (["a b c"], ["ignore b"], {"c": "a"}),
    ],
)
def test_what_each_verdict_does(groups, verdicts, expected):
    assert drops(overrule(plan(*groups), rulings(*verdicts), Companions())) == expected


def test_a_rejected_file_leaves_its_group_and_a_copy_joins_one():
    rows = overrule(plan("a b", "c", "d"), rulings("distinct a b", "copy c d"), Companions())
    assert [row["group_id"] is None for row in rows] == [True, True, False, False]
    assert rows[1]["reason"] == "marked as not a copy" and rows[3]["relation"] == "marked"
    assert rows[2]["group_id"] == rows[3]["group_id"] and rows[2]["keeper_path"] == rows[2]["path"]


def test_no_verdict_drops_a_protected_file_or_orphans_a_sidecar(tmp_path):
    assert drops(overrule(plan("a b", protected=["a"]), rulings("keeper b a"), Companions())) == {}
    (tmp_path / "a.xmp").write_text("five stars")
    rows = overrule(plan("a.jpg b.jpg", folder=tmp_path), rulings("keeper b.jpg a.jpg", folder=tmp_path), Companions())
    assert drops(rows) == {} and rows[0]["reason"] == "has a sidecar that its keeper lacks"


def test_whatever_the_verdicts_every_dropped_file_has_a_keeper_that_stays():
    for seed in range(400):
        chance = random.Random(seed)
        rows = plan("a a2 b b2 c+ d", "e f g+", "h h2", "i", "j", protected=chance.sample("aehij", 2))
        names, lines = [row["path"].rpartition("/")[2] for row in rows], []
        for kind in chance.choices(list(Kind), [3, 3, 3, 1, 1], k=chance.randint(1, 14)):
            one, other = chance.sample(names, 2)
            if kind != Kind.DISTINCT or one[0] != other[0]:
                lines.append(f"{kind} {one} {other if kind in OF_PAIRS else ''}")
        ruled = rulings(*lines)
        decided = overrule(rows, ruled, Companions())
        by_path = {row["path"]: row for row in decided}
        for before, row in zip(rows, decided, strict=True):
            if not row["keep"]:
                keeper = by_path[row["keeper_path"]]
                ids = row["media_id"], keeper["media_id"]
                assert keeper["keep"] and keeper["group_id"] == row["group_id"] is not None, lines
                assert not row["protected"] and f"keep {row['path'][9:]} " not in lines, lines
                was_planned = not before["keep"] and before["keeper_media_id"] == ids[1]
                assert not ruled.are_distinct(*ids) and (was_planned or ids[0] == ids[1] or ruled.are_copies(*ids))
                assert not ruled.against_dropping(row["path"], *ids), lines
        assert overrule(decided, ruled, Companions()) == decided
        assert overrule(decided[::-1], ruled, Companions())[::-1] == decided, lines
        assert overrule(decided, Rulings(()), Companions()) == rows


def test_an_ignored_intro_ties_no_two_videos_together():
    intro = Rulings([verdict_on(Kind.IGNORE, file("x"), None, 0, 10)])
    shown = [Shared(Part(file("x").media_id, 0, 10), Part(file(name).media_id, 5, 15), "edited") for name in "ab"]
    for coverage, expected in ((0.5, {}), (1.0, {"b": "a"})):
        rows = plan("a b", duration_s=20.0, coverage=coverage, keeper_coverage=coverage)
        assert drops(overrule(rows, intro.spreading(shown), Companions())) == expected


def match(reference, query_s=(None, None), reference_s=(None, None), **more):
    row = {"query_media_id": file("q").media_id, "reference_media_id": file(reference).media_id, "relation": "edited"}
    names = [f"{side}_{end}_s" for side in ("query", "reference") for end in ("start", "end")]
    return row | dict(zip(names, (*query_s, *reference_s), strict=True)) | more


def test_an_ignored_segment_matches_nowhere_and_the_rest_still_does():
    intro = Rulings([verdict_on(Kind.IGNORE, file("x"), None, 0, 10)])
    rows = [match("x", (20, 30.5), (0, 10.5)), match("a", (20, 31), (3, 14)), match("b", (25, 25))]
    rows += [match("x", (40, 50), (30, 40)), match("a", (20, 60), (3, 43)), match("c", (0, 8), (0, 8))]
    assert rejected(rows, intro) == [True, True, True, False, False, False]


def test_an_ignored_logo_hides_only_the_matches_in_its_corner():
    corner = {"relation": "partial", "query_region": (0, 0, 0.3, 0.3), "reference_region": (0, 0, 1, 1)}
    rows = [match("x", **corner), match("a", **corner), match("b"), match("c")]
    assert rejected(rows, rulings("ignore x", "distinct c q")) == [True, True, False, True]
    assert rejected([match("x"), match("b")], rulings("ignore x")) == [True, True]
