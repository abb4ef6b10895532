import io
import math
import socket
from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest

from mediaprint.errors import StoreError, UnreadableMedia
from mediaprint.fingerprint import Fingerprint
from mediaprint.media.video import LONGEST_HOLD_S, Video
from mediaprint.media.video_decoding import Decoding
from mediaprint.models.catalog import builtin_model
from video_files import footage, melody, number_of, numbered, opened, written

B_RUNS = {"x264-params": "bframes=16:b-adapt=0:scenecut=0:keyint=68"}
SHORT_GOPS = {"x264-params": "keyint=20:bframes=3:b-adapt=0:scenecut=0"}
FORMATS = {
    "h264 mp4": ("mp4", "libx264", {"options": SHORT_GOPS}),
    "long runs of b-frames": ("mp4", "libx264", {"options": B_RUNS}),
    "open gop": ("matroska", "libx264", {"options": {"x264-params": "keyint=20:open-gop=1:b-adapt=0:scenecut=0"}}),
    "interlaced": ("mov", "libx264", {"options": {"x264-params": "interlaced=1:keyint=30"}}),
    "h264 avi": ("avi", "libx264", {"options": SHORT_GOPS}),
    "h264 ts": ("mpegts", "libx264", {"options": SHORT_GOPS, "muxer": {"output_ts_offset": "5000"}}),
    "late start": ("matroska", "libx264", {"options": SHORT_GOPS, "muxer": {"output_ts_offset": "77"}}),
    "no duration": ("matroska", "libx264", {"options": SHORT_GOPS, "muxer": {"live": "1"}}),
    "fragmented": ("mp4", "libx264", {"options": SHORT_GOPS, "muxer": {"movflags": "frag_keyframe+empty_moov"}}),
    "10-bit hevc": (
        "mp4",
        "libx265",
        {"pix_fmt": "yuv420p10le", "options": {"preset": "ultrafast", "x265-params": "log-level=none:keyint=24"}},
    ),
    "vp9": ("webm", "libvpx-vp9", {"options": {"deadline": "realtime", "cpu-used": "8", "g": "30"}}),
    "av1": ("matroska", "libsvtav1", {"options": {"preset": "12", "g": "30", "svtav1-params": "lp=1"}}),
    "mpeg-2": ("vob", "mpeg2video", {"max_b_frames": 2}),
    "mpeg-4 avi": ("avi", "mpeg4", {"max_b_frames": 2}),
    "gif": ("gif", "gif", {"pix_fmt": "rgb8"}),
}


def encoded(name, frames):
    container, codec, settings = FORMATS[name]
    return written(frames, container, codec, 25, **settings)


@pytest.mark.parametrize("name", FORMATS)
def test_each_sample_is_the_frame_on_screen_at_its_time(name):
    video = opened(encoded(name, numbered(150)))
    for rate, slack_s in ((12, 0), (4, 0.14)):
        frames = list(video.frames(rate, slack_s=slack_s))
        assert len(frames) == 6 * rate
        assert all(0 <= frame.time_s - index / rate <= slack_s for index, frame in enumerate(frames))
        assert [number_of(frame.grey) for frame in frames] == [int(25 * frame.time_s + 0.01) for frame in frames]
    assert number_of(video.frame_at(4.5)) == 112
    assert video.damage is None
    error_s = 1 if name == "mpeg-2" else 0.15  # FFmpeg estimates a program stream's duration
    assert video.info.duration_s == (None if name == "no duration" else pytest.approx(6, abs=error_s))


@pytest.mark.parametrize("name", FORMATS)
def test_parts_give_exactly_the_codes_of_the_whole(name):
    data, model = encoded(name, footage("coffee", 7, rate=25, size=(128, 96)).frames), builtin_model("gradient")
    whole = model.fingerprint(opened(data))
    bounds = pairwise((0, 3.1, 4, 6, 300, math.inf))
    parts = Fingerprint.concatenate([model.fingerprint(opened(data), *span) for span in bounds])
    assert len(whole.codes) >= 42
    assert np.array_equal(parts.codes, whole.codes)
    assert np.array_equal(parts.time_s, whole.time_s)
    assert (parts.thumbnail, parts.damage) == (whole.thumbnail, None)


def test_frames_that_nothing_needs_are_not_decoded():
    video = opened(encoded("h264 mp4", numbered(150)))
    assert len(list(Decoding(video.file, video.header, []).for_samples(0, 4, 0.14))) < 100


def test_variable_frame_rate():
    times = np.cumsum([0, *np.random.default_rng(0).choice([0.011, 0.033, 0.2, 1.3], 39)])
    frames = list(opened(written(numbered(40), times=times)).frames(12))
    assert frames[-1].time_s > times[-1] - 0.1
    expected = np.searchsorted(times, [frame.time_s + 0.001 for frame in frames], "right") - 1
    assert [number_of(frame.grey) for frame in frames] == expected.tolist()


def test_recordings_joined_end_to_end_play_one_after_the_other():
    frames = numbered(200)
    video = opened(encoded("h264 ts", frames[:100]) + encoded("h264 ts", frames[100:]))
    assert [number_of(frame.grey) for frame in video.frames(1)] == list(range(0, 200, 25))
    assert [number_of(frame.grey) for frame in video.frames(1, 7)] == [175]


def test_a_wild_timestamp_costs_few_samples():
    frames = list(opened(written(numbered(3), "matroska", times=[0, 1, 1e6])).frames(1))
    assert len(frames) <= LONGEST_HOLD_S + 3
    assert number_of(frames[-1].grey) == 2


@pytest.mark.parametrize("turns", range(4))
def test_rotation_and_pixel_aspect_are_applied(turns):
    rgb = footage("astronaut", 0.1).frames[0]
    video = opened(written([rgb[:, ::2]] * 3, rotation=(90 * turns,), sample_aspect_ratio=Fraction(2)))
    upright = np.rot90(rgb, turns).astype(int)
    assert (video.info.height, video.info.width) == upright.shape[:2]
    assert np.abs(video.frame_at(0) - upright).mean() < 10
    assert np.abs(next(video.frames(4)).grey - upright @ [0.299, 0.587, 0.114]).mean() < 10


@pytest.mark.parametrize("container", ["mp4", "matroska", "avi"])
def test_a_cut_file_keeps_what_decoded_and_says_so(container, tmp_path):
    frames = footage("coffee", 8, size=(128, 96)).frames
    muxer = {"movflags": "frag_keyframe+empty_moov"} if container == "mp4" else {}
    data, model = written(frames, container, muxer=muxer), builtin_model("gradient")
    whole, cut = model.fingerprint(opened(data)), model.fingerprint(opened(data[: len(data) * 6 // 10]))
    assert cut.damage
    assert 2 < cut.time_s[-1] < 7
    assert np.array_equal(cut.codes[:12], whole.codes[:12])


def test_reading_goes_on_after_damage():
    data = bytearray(written(footage("coffee", 8, size=(128, 96)).frames, options=SHORT_GOPS))
    data[len(data) // 3 : len(data) // 3 + 2000] = bytes(2000)
    video = opened(data)
    assert list(video.frames(4))[-1].time_s > 7.5
    assert video.damage


@pytest.mark.parametrize("cover", [[], numbered(1)])
def test_sound_alone_or_with_cover_art_is_no_video(cover):
    art = {"pix_fmt": "rgb24", "disposition": av.stream.Disposition.attached_pic.value}
    with pytest.raises(UnreadableMedia, match="only sound") as caught:
        opened(written(cover, codec="png", sounds=[melody(1, 0)], **art))
    assert caught.value.status == "no_video"


def test_playlists_text_and_noise_are_refused_and_nothing_is_fetched(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.ts").write_bytes(encoded("h264 ts", numbered(10)))
    with socket.create_server(("127.0.0.1", 0)) as server:
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        files = {
            "remote.m3u8": playlist.format(f"http://127.0.0.1:{server.getsockname()[1]}/a.ts").encode(),
            "local.m3u8": playlist.format("other.ts").encode(),
            "list.mp4": b"ffconcat version 1.0\nfile other.ts\n",
            "notes.txt": b"FFmpeg would draw this text as a video.\n" * 200,
            "noise.yuv": np.random.default_rng(0).bytes(100_000),
        }
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
            with (tmp_path / name).open("rb") as file, pytest.raises(UnreadableMedia):
                Video(file)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_failing_store_is_not_taken_for_damage():
    class Failing(io.BytesIO):
        reads_left = math.inf

        def read(self, size):
            self.reads_left -= 1
            if self.reads_left < 0:
                raise StoreError("gone")
            return super().read(size)

    file = Failing(written(footage("coffee", 4).frames, "matroska", options={"qp": "4"}))
    video = Video(file)
    file.reads_left = 4
    with pytest.raises(StoreError):
        list(video.frames(4))
