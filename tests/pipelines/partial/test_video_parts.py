from pathlib import Path

import cv2
import numpy as np
import pytest

from mediaprint import index, match
from mediaprint.media import video_edits as edits
from mediaprint.media.video_clips import Clip, encode_clip
from sample_photos import photo
from video_files import footage, part

SIZE, RATE = (256, 160), 12


def film(name, seconds=8, take=0):
    return footage(name, seconds, take, RATE, sway=0.35, size=SIZE)


def each(change, *clips):
    return Clip([change(*frames) for frames in zip(*(clip.frames for clip in clips), strict=False)], RATE)


def with_inset(rgb, small):
    rgb = cv2.resize(rgb, (480, 300))
    rgb[20:140, 260:452] = cv2.resize(small, (192, 120), interpolation=cv2.INTER_AREA)
    return rgb


def on_a_page(rgb):
    page = np.full((300, 480, 3), 245, np.uint8)
    for line in range(12):
        cv2.putText(page, f"Up next {line * 7919}", (300, 30 + 22 * line), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0), 2)
    page[30:190, 20:276] = rgb
    return page


@pytest.fixture(scope="module")
def rows(spark, tmp_path_factory):
    """Per query, its rows by reference."""
    folder = tmp_path_factory.mktemp("remakes")
    astronaut, coffee, other = film("astronaut"), film("coffee"), film("immunohistochemistry", 4)
    shown = Clip([photo("chelsea")] * 2 * RATE, RATE)
    files = {
        "references/astronaut.mp4": astronaut,
        "references/coffee.mp4": coffee,
        "references/page.mp4": each(on_a_page, film("rocket", 4)),
        "references/cat.png": photo("chelsea"),
        "queries/tall.mp4": edits.at_speed(each(lambda rgb: rgb[:, 80:170], part(astronaut, 1, 7)), -1.5),
        "queries/split.mp4": each(lambda *both: np.vstack(both), part(astronaut, 3, 7), part(coffee, 1, 5)),
        "queries/whole.mp4": part(coffee, 2, 6),
        "queries/take.mp4": each(with_inset, other, film("coffee", 4, take=1)),
        "queries/same page.mp4": each(on_a_page, other),
        "queries/photo.mp4": edits.joined(
            [part(other, 0, 1), each(with_inset, other, shown), part(other, 3, 4)], each(with_inset, other, other)
        ),
        "queries/still.png": astronaut.frames[4 * RATE + 3][:140, 10:170],
    }
    for name, media in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        data = encode_clip(media) if isinstance(media, Clip) else cv2.imencode(".png", media[..., ::-1])[1].tobytes()
        (folder / name).write_bytes(data)
    index(spark, folder / "references", folder / "lake")
    found = {Path(name).stem: {} for name in files}
    for row in match(spark, folder / "queries", folder / "lake").collect():
        assert found[Path(row.query_path).stem].setdefault(Path(row.reference_path).stem, row) is row
    return found


def assert_row(row, times, query_region, reference_region):
    assert row.relation == "partial"
    found = row.query_start_s, row.query_end_s, row.reference_start_s, row.reference_end_s
    assert found == pytest.approx(times, abs=0.45)
    assert (*row.query_region, *row.reference_region) == pytest.approx((*query_region, *reference_region), abs=0.08)


def test_a_tall_crop_played_backward_has_its_region_and_speed(rows):
    assert_row(rows["tall"]["astronaut"], (0, 4, 1, 7), (0, 0, 1, 1), (80 / 256, 0, 170 / 256, 1))
    assert rows["tall"]["astronaut"].speed == pytest.approx(-1.5, rel=0.1)


def test_a_split_screen_gives_a_row_for_each_half(rows):
    assert_row(rows["split"]["astronaut"], (0, 4, 3, 7), (0, 0, 1, 0.5), (0, 0, 1, 1))
    assert_row(rows["split"]["coffee"], (0, 4, 1, 5), (0, 0.5, 1, 1), (0, 0, 1, 1))


def test_whole_frames_are_not_reported_again_as_a_region(rows):
    assert [(row.relation, row.speed, row.query_region) for row in rows["whole"].values()] == [("edited", 1, None)]


def test_another_take_and_another_video_on_the_same_page_are_no_match(rows):
    assert rows["take"] == rows["same page"] == {}


def test_a_video_finds_a_photo_for_as_long_as_it_is_shown(rows):
    assert_row(rows["photo"]["cat"], (1, 3, None, None), (260 / 480, 20 / 300, 452 / 480, 140 / 300), (0, 0, 1, 1))


def test_a_cropped_still_finds_its_moment(rows):
    region = 10 / 256, 0, 170 / 256, 140 / 160
    assert_row(rows["still"]["astronaut"], (None, None, 4.25, 4.25), (0, 0, 1, 1), region)
