import logging
import shutil

import numpy as np
from deltalake import DeltaTable, write_deltalake
from pyarrow import array, binary

from corpus import drift, write_video
from mediaprint import index
from mediaprint.media.keyframes import Keyframes
from mediaprint.media.sketches import read_sketches
from mediaprint.pipelines.index.keyframes import DONE


def fingerprints(lake):
    return DeltaTable(lake / "fingerprints").to_pyarrow_table().sort_by("duration_s")


def as_released(lake):
    rows = fingerprints(lake)
    sketches = array([read_sketches(thumbnail).tobytes() for thumbnail in rows["thumbnail"].to_pylist()], binary())
    rows = rows.set_column(rows.schema.get_field_index("thumbnail"), "thumbnail", sketches)
    write_deltalake(lake / "fingerprints", rows, mode="overwrite")
    (lake / DONE).unlink()


def test_videos_without_keyframes_are_read_again_when_their_sources_are_there(spark, tmp_path, caplog):
    lake, here, away = tmp_path / "lake", tmp_path / "here", tmp_path / "away"
    for folder, seconds in ((here, 3), (away, 5)):
        folder.mkdir()
        write_video(drift(seconds, seconds), folder / "film.mp4")
    index(spark, [here, away], lake)
    fresh = fingerprints(lake)
    assert np.array_equal(Keyframes(fresh["thumbnail"][1].as_py()).time_s, [0, 2, 4])
    as_released(lake)
    shutil.move(away, tmp_path / "unmounted")
    with caplog.at_level(logging.WARNING):
        assert index(spark, here, lake).first()["read_again"] == 1
    assert "2 videos need one more reading" in caplog.text
    assert [len(Keyframes(thumbnail)) for thumbnail in fingerprints(lake)["thumbnail"].to_pylist()] == [2, 0]
    shutil.move(tmp_path / "unmounted", away)
    assert index(spark, here, lake).first()["read_again"] == 1
    assert fingerprints(lake).to_pylist() == fresh.to_pylist()
    assert (lake / DONE).exists()
