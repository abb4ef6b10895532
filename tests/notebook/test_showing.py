"""`read` and `show`, on every kind of path and frame."""

import base64
import io
import re
import tarfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

import mediaprint
from corpus import texture


def png(seed):
    file = io.BytesIO()
    texture(seed).save(file, "PNG")
    return file.getvalue()


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    """The picture of seed n is behind the nth."""
    folder = tmp_path_factory.mktemp("shown")
    (folder / "<b>odd#1.png").write_bytes(png(0))
    (folder / "member.png").write_bytes(png(1))
    with tarfile.open(folder / "shard.tar.gz", "w:gz") as shard:
        shard.add(folder / "member.png", "a/member.png")
    pq.write_table(pa.table({"image": [{"bytes": png(seed), "path": None} for seed in (9, 2)]}), folder / "x.parquet")
    return [f"{folder}/{name}" for name in ("<b>odd#1.png", "shard.tar.gz#a/member.png", "x.parquet#image/1")]


def seeds_in(shown):
    def small(image):
        return np.asarray(image.convert("RGB").resize((12, 12))).astype(int)

    drawn = (Image.open(io.BytesIO(base64.b64decode(data))) for data in re.findall(r'base64,([^"]+)', shown.html))
    return [min(range(10), key=lambda seed: np.abs(small(texture(seed)) - small(image)).mean()) for image in drawn]


def test_read_gives_the_bytes_behind_any_path(paths):
    assert list(map(mediaprint.read, paths)) == [png(0), png(1), png(2)]
    for missing in (paths[0] + "x", paths[1] + "x", paths[2] + "0"):
        with pytest.raises(mediaprint.MediaprintError, match=re.escape(missing)):
            mediaprint.read(missing)


def test_pairs_are_drawn_in_order_with_their_labels_and_regions(paths):
    region = {"left": 0.25, "top": 0.0, "right": 0.75, "bottom": 0.5}
    frame = pd.DataFrame({"left_path": paths, "right_path": paths[::-1], "relation": "partial", "score": np.nan})
    frame = frame.assign(left_attributes=[{"label": "<cat>"}, None, None], left_region=[region, None, None])
    shown = mediaprint.show(frame.assign(right_attributes=[[("label", "dog")], None, None]), limit=2)
    assert seeds_in(shown) == [0, 2, 1, 1] and shown.caption == "The first 2 pairs."
    assert shown.html.count("label differs") == 2 and 'class="region" d="M40.0 0.0H120.0V80.0H40.0Z"' in shown.html
    assert "<b>" not in shown.html and "<cat>" not in shown.html


def test_a_plan_is_drawn_as_groups_and_its_drops_beside_their_keepers(spark, corpus_lake):
    plan = mediaprint.sql(spark, "SELECT * FROM decisions", corpus_lake)
    for frame in (plan, plan.toPandas()):
        shown = mediaprint.show(frame)
        assert (shown.caption, shown.html.count("<img"), shown.html.count('"tile drop"')) == ("3 groups.", 8, 4)
    drops = mediaprint.show(plan.where("NOT keep"))
    assert (drops.html.count('"tile keeper"'), drops.html.count("<img")) == (4, 8)
    assert mediaprint.show(plan.where("false")).caption == "0 files."


def test_what_cannot_or_must_not_be_drawn_says_why(paths):
    files = pd.DataFrame({"path": [paths[0], paths[1], "/gone.png"], "media_id": [None, "0" * 32, None]})
    shown = mediaprint.show(files)
    assert seeds_in(shown) == [0] and "changed since" in shown.html and "could not be read" in shown.html
    hit = pd.DataFrame({"query_path": paths[:1], "reference_path": "list.txt:1", "relation": "unverified"})
    assert seeds_in(mediaprint.show(hit)) == [] and seeds_in(mediaprint.show(hit, pictures=True)) == [0]
    with pytest.raises(mediaprint.MediaprintError, match="this frame has size"):
        mediaprint.show(pd.DataFrame({"size": [1]}))
