from dataclasses import replace
from functools import cache, partial

import cv2
import numpy as np
import pytest

from mediaprint.fingerprint import Match
from mediaprint.media import video_edits as edits
from mediaprint.media.active_picture import active_box
from mediaprint.media.edits import compressed
from mediaprint.media.sketches import read_sketches
from mediaprint.media.stills import Still
from mediaprint.media.video_clips import Clip, as_video
from mediaprint.models.catalog import builtin_model
from mediaprint.verify.video.alignment import align, coverage, swapped
from mediaprint.verify.video.growth import shared_segments
from mediaprint.verify.video.lookup import lookup_rows, seeds_between
from mediaprint.verify.video.pair import VideoPair
from video_files import footage, part

MODEL = builtin_model("gradient")


def printed(clip, model=MODEL):
    return model.fingerprint(as_video(clip))


def one_after_another(*clips):
    return edits.joined(list(clips), clips[0])


def matches(query, reference, crowd=1, model=MODEL):
    seeds = seeds_between(model, query, reference)
    seeds[:, 4] = crowd
    return align(model, query, reference, seeds)


def assert_stretches(found, expected, within_s=0.3):
    times = [(m.query_start_s, m.query_end_s, m.reference_start_s, m.reference_end_s) for m in found]
    assert times == [pytest.approx(stretch, abs=within_s) for stretch in expected]


def held(name, seconds):
    return Clip(footage(name, 0.1).frames[:1] * (2 * seconds), 2)


@cache
def film():
    clip = footage("astronaut", 30)
    return clip, printed(clip)


@pytest.mark.parametrize("name", edits.EVERYDAY_VIDEO_EDITS)
def test_an_edited_excerpt_is_placed(name):
    clip, reference = film()
    excerpt = edits.EVERYDAY_VIDEO_EDITS[name](part(clip, 11.375, 16.375), np.random.default_rng(0))
    assert_stretches(matches(printed(excerpt), reference), [(0, excerpt.duration_s, 11.375, 16.375)])


@pytest.mark.parametrize("speed", [0.5, 0.8, 1.02, 1.18, 1.5, 2, -1, -2])
def test_a_change_of_speed_stays_one_stretch_and_is_reported(speed):
    clip, reference = film()
    found = matches(printed(edits.at_speed(part(clip, 6, 22), speed)), reference)
    assert_stretches(found, [(0, 16 / abs(speed), 6, 22)], within_s=0.45)
    assert found[0].speed == pytest.approx(speed, rel=0.04)
    assert swapped(found[0]).speed == pytest.approx(1 / speed, rel=0.05)


def card(seconds, background, user):
    """A ring that grows, over a user's name."""
    frames = [np.full((128, 192, 3), background, np.uint8) for _ in range(24 * seconds)]
    for index, rgb in enumerate(frames):
        cv2.circle(rgb, (96, 50), 8 + index // 4, (20, 200, 210), 6, cv2.LINE_AA)
        cv2.putText(rgb, user, (70, 105), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (255 - background,) * 3)
    return Clip(frames, 24)


@pytest.mark.parametrize("opens", [False, True])
@pytest.mark.parametrize("drawn", [partial(card, 4, 15), partial(card, 3, 240), lambda user: held("rocket", 4)])
def test_a_card_on_two_different_videos_is_no_match(drawn, opens):
    first, second = (
        printed(edits.joined([footage(name, 3), drawn(name)][:: -1 if opens else 1], footage(name, 0.1)))
        for name in ("coffee", "chelsea")
    )
    pair = VideoPair(MODEL, first, second, seeds_between(MODEL, first, second))
    assert shared_segments(pair, 4)
    assert not matches(first, second)


def test_an_excerpt_of_the_last_seconds_is_a_match():
    clip = one_after_another(part(film()[0], 0, 6), card(3, 15, "@one"))
    reference, other = printed(clip), footage("coffee", 3)
    assert_stretches(matches(printed(part(clip, 6, 9)), reference), [(0, 3, 6, 9)])
    assert_stretches(matches(printed(one_after_another(other, part(clip, 3, 9))), reference), [(3, 9, 3, 9)])
    assert_stretches(matches(printed(one_after_another(other, part(film()[0], 27, 30))), film()[1]), [(3, 6, 27, 30)])


def slide(*lines):
    page = np.full((180, 320, 3), 255, np.uint8)
    page[:30] = 40
    for number, line in enumerate(lines):
        cv2.putText(page, line, (15, 60 + 24 * number), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (0, 0, 0), 1, cv2.LINE_AA)
    return Clip([page] * 12, 2)


def test_slides_of_one_layout_match_only_if_they_say_the_same():
    first = slide("Sorting is useful", "Merge sort divides", "Quick sort pivots")
    other, reference = printed(slide("Graphs have edges", "Search them by depth", "Paths are short")), printed(first)
    assert matches(replace(other, thumbnail=read_sketches(other.thumbnail).tobytes()), reference)
    assert not matches(other, reference)
    assert matches(printed(replace(first, crf=36)), reference)


def test_a_loop_is_one_stretch_for_few_look_ups():
    once = footage("coffee", 5, rate=4, size=(96, 64))
    looped = printed(Clip(once.frames * 60, 4))
    assert len(lookup_rows(MODEL, looped)) < 400
    assert_stretches(matches(printed(Clip(once.frames * 60, 4, crf=30)), looped), [(0, 300, 0, 300)])


def test_a_compilation_has_a_row_for_each_stretch():
    clip, reference = film()
    advert = footage("coffee", 4)
    query = printed(
        one_after_another(part(clip, 20, 26), advert, part(clip, 2, 7), part(clip, 12, 17), part(clip, 20, 26))
    )
    found = matches(query, reference)
    expected = [(0, 6, 20, 26), (10, 15, 2, 7), (15, 20, 12, 17), (20, 26, 20, 26)]
    assert_stretches(found, expected)
    assert coverage(found, query, reference) == pytest.approx((22 / 26, 16 / 30), abs=0.03)
    backward = sorted(map(swapped, matches(reference, query)), key=lambda match: match.query_start_s)
    assert_stretches(backward, expected)


def test_a_cut_from_a_fixed_camera_splits_the_stretch():
    clip = footage("coffee", 24, sway=0)
    query = printed(one_after_another(part(clip, 0, 9), part(clip, 14, 24)))
    assert_stretches(matches(query, printed(clip)), [(0, 9, 0, 9), (9, 19, 14, 24)], within_s=0.75)


@pytest.mark.parametrize("sketches", [True, False])
def test_other_takes_of_a_scene_do_not_match(sketches):
    first, *others = (printed(footage("coffee", 8, take, sway=0)) for take in range(4))
    for other in others:
        assert len(seeds_between(MODEL, other, first))
        assert not matches(other if sketches else replace(other, thumbnail=None), first)


def test_codes_alone_place_an_excerpt_but_leave_it_unverified():
    clip, reference = film()
    found = matches(replace(printed(part(clip, 5.5, 12.5)), thumbnail=None), reference)
    assert_stretches(found, [(0, 7, 5.5, 12.5)])
    assert not found[0].verified


def test_black_frames_match_nothing_but_do_not_break_a_stretch():
    black = Clip([np.zeros((128, 192, 3), np.uint8)] * 72, 24)
    assert not len(printed(black).codes)
    clip = one_after_another(black, footage("coffee", 4), black, footage("rocket", 4), black)
    query = printed(replace(clip, crf=30))
    assert_stretches(matches(query, printed(clip)), [(0, 17, 0, 17)])
    assert not matches(query, printed(one_after_another(black, footage("chelsea", 4), black)))


def test_a_static_shot_is_one_stretch_for_little_work(monkeypatch):
    tries = []
    monkeypatch.setattr(VideoPair, "grow", lambda *a, real=VideoPair.grow, **k: tries.append(a) or real(*a, **k))
    shot = printed(held("coffee", 300))
    assert len(lookup_rows(MODEL, shot)) < 40
    assert_stretches(matches(shot, shot), [(0, 300, 0, 300)])
    assert len(tries) <= 3
    assert len(matches(printed(held("coffee", 5)), shot)) == 1


def test_a_widely_shared_intro_is_no_match_but_a_widely_copied_video_is():
    intro = footage("astronaut", 4)
    first, second = (printed(one_after_another(intro, footage(name, 6))) for name in ("coffee", "chelsea"))
    assert_stretches(matches(first, second), [(0, 4, 0, 4)])
    assert not matches(first, second, crowd=30)
    assert_stretches(matches(first, first, crowd=30), [(0, 10, 0, 10)])


@pytest.mark.parametrize("orientation", [0, 1])
def test_a_still_finds_its_moment(orientation):
    clip, video = film()
    rgb = compressed(clip.frames[24 * 17][:, :: -1 if orientation else 1], 60)
    still = MODEL.fingerprint(Still.from_array(rgb))
    (found,), (reverse,) = matches(still, video), matches(video, still)
    assert (found.query_start_s, found.reference_start_s) == (None, pytest.approx(17, abs=0.3))
    assert swapped(reverse).reference_start_s == found.reference_start_s


def test_a_near_code_alone_does_not_match_a_still():
    still = MODEL.fingerprint(Still.from_array(footage("coffee", 0.1).frames[0]))
    assert not align(MODEL, still, film()[1], np.array([[0, 40, 0, 20, 1]]))


def test_the_moments_model_aligns_too():
    model, clip = builtin_model("moments"), film()[0]
    reference = printed(clip, model)
    assert_stretches(matches(printed(part(clip, 10, 20), model), reference, model=model), [(0, 10, 10, 20)])
    assert not matches(printed(footage("coffee", 10), model), reference, model=model)


def test_coverage_counts_overlaps_once():
    video = film()[1]
    found = [Match(1, 0, True, 0, 10, 0, 10), Match(1, 0, True, 5, 15, 20, 30)]
    assert coverage(found, video, video) == pytest.approx((0.5, 2 / 3), abs=1e-3)


@pytest.mark.parametrize("pad", [edits.letterbox, edits.blurred_fill, lambda clip, rng: clip])
@pytest.mark.parametrize("size", [(192, 128), (96, 160)])
def test_the_active_picture_is_found(pad, size):
    padded = pad(footage("astronaut", 3, rate=1, size=size), np.random.default_rng(1))
    greys = np.stack([cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in padded.frames])
    left, top = (np.array(greys.shape[:0:-1]) - size) // 2
    assert active_box(greys) == pytest.approx((left, top, left + size[0], top + size[1]), abs=2)
