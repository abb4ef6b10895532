"""Generated footage, and a writer for every container and oddity that the reader has to cope with."""

import io
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np

from mediaprint.media.video import Video
from mediaprint.media.video_clips import Clip
from sample_photos import photo

SOUND_RATE = 48_000


@cache
def _scene(name):
    return photo(name)


def footage(name, seconds, take=0, rate=24, sway=1.0, size=(192, 128)):
    """A camera that wanders over a photo while two balls cross it. Each take moves differently."""
    scene, rng = _scene(name), np.random.default_rng([take, *name.encode()])
    paces, phases = rng.uniform(0.3, 1.5, (6, 3)), rng.uniform(0, 7, (6, 3))
    middle, frames = np.array(scene.shape[1::-1]) / 2, []
    for time_s in np.arange(round(seconds * rate)) / rate:
        camera, *balls = np.sin(paces * time_s + phases).mean(axis=1).reshape(3, 2)
        rgb = cv2.getRectSubPix(scene, size, tuple(middle + sway * camera * (middle - np.array(size) / 2)))
        for ball, colour in zip(balls, ((250, 240, 60), (20, 30, 120)), strict=True):
            cv2.circle(rgb, tuple((size * (0.5 + 0.6 * ball)).astype(int).tolist()), 11, colour, -1, cv2.LINE_AA)
        frames.append(rgb)
    return Clip(frames, rate)


def part(clip, start_s, end_s):
    return Clip(clip.frames[round(start_s * clip.rate) : round(end_s * clip.rate)], clip.rate)


def numbered(count):
    """Frames that spell their own number in eight stripes."""
    stripes = 30 + 190 * np.unpackbits(np.arange(count, dtype=np.uint8)[:, None], axis=1)
    return [np.tile(np.repeat(row, 16)[None, :, None], (64, 1, 3)) for row in stripes]


def number_of(picture):
    return int(np.packbits(cv2.resize(picture, (8, 1), interpolation=cv2.INTER_AREA).reshape(8, -1)[:, 0] > 128)[0])


def melody(seconds, seed, channels=1):
    """A new note every fifth of a second, as (channel, sample)."""
    pitches = np.random.default_rng(seed).uniform(150, 1500, (channels, round(seconds * 5)))
    phase = 2 * np.pi * np.cumsum(np.repeat(pitches, SOUND_RATE // 5, axis=1), axis=1) / SOUND_RATE
    return (0.2 * np.sin(phase) + 0.05 * np.sin(3 * phase)).astype(np.float32)


def written(frames, container="mp4", codec="libx264", rate=24, *, times=None, sounds=(), muxer=None, **settings):
    """The file's bytes. `settings` are attributes of the stream, its `options`, `rotation`, or the `sound_codec`."""
    file = io.BytesIO()
    sound_codec = settings.pop("sound_codec", "aac")
    with av.open(file, "w", format=container, options=muxer or {}) as output:
        tracks = [output.add_stream(sound_codec, SOUND_RATE, layout=_layout(sound)) for sound in sounds]
        if frames:
            _write_frames(output, frames, codec, rate, times, settings)
        for track, sound in zip(tracks, sounds, strict=True):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(sound), "fltp", _layout(sound))
            frame.sample_rate, frame.pts = SOUND_RATE, 0
            output.mux(track.encode(frame) + track.encode(None))
    return file.getvalue()


def _write_frames(output, frames, codec, rate, times, settings):
    stream = output.add_stream(codec, rate, settings.pop("options", {}))
    stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
    stream.codec_context.thread_count = 1
    if rotation := settings.pop("rotation", None):
        stream.set_display_rotation(*rotation)
    if times is not None:
        stream.codec_context.time_base = Fraction(1, 1000)
    for name, value in {"pix_fmt": "yuv420p", **settings}.items():
        setattr(stream if name == "disposition" else stream.codec_context, name, value)
    for index, rgb in enumerate(frames):
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24").reformat(
            format=stream.codec_context.pix_fmt, threads=1
        )
        if times is not None:
            frame.pts, frame.time_base = round(1000 * times[index]), Fraction(1, 1000)
        output.mux(stream.encode(frame))
    output.mux(stream.encode(None))


def _layout(sound):
    return "mono" if len(sound) == 1 else "stereo"


def opened(data):
    return Video(io.BytesIO(data))
