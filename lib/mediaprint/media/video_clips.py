"""Short clips held in memory: cut from a video, and written as one."""

import io
from dataclasses import dataclass
from fractions import Fraction
from itertools import takewhile

import av
import numpy as np

from mediaprint.media.video import Video

_FASTEST_RATE = 60


@dataclass(frozen=True)
class Clip:
    frames: list[np.ndarray]  # uint8 RGB, all of one size
    rate: float
    crf: int = 23  # H.264's quality scale, on which 23 is ordinary and 35 is poor
    speed: float = 1.0  # seconds of the original per second of this clip

    @property
    def duration_s(self) -> float:
        return len(self.frames) / self.rate


def cut_clip(video: Video, start_s: float, duration_s: float, side: int = 320) -> Clip:
    """That segment at a constant frame rate, at most `side` pixels long. It is shorter if the video ends first."""
    end_s = start_s + duration_s
    times, pictures, last_s = [], [], start_s
    for shown in takewhile(lambda shown: shown.time_s < end_s, video.every_frame(start_s)):
        times.append(shown.time_s)
        pictures.append(video.rgb(shown.frame, side))
        last_s = min(end_s, max(shown.end_s, shown.time_s))
    if len(times) < 2:
        return Clip(pictures, 1 / max(last_s - start_s, 1 / _FASTEST_RATE))
    rate = float(np.clip((len(times) - 1) / (times[-1] - times[0]), 1, _FASTEST_RATE))
    due = start_s + (np.arange(max(1, round((last_s - start_s) * rate))) + 0.5) / rate
    return Clip([pictures[index] for index in np.maximum(np.searchsorted(times, due) - 1, 0)], rate)


def encode_clip(clip: Clip) -> bytes:
    """The clip as H.264 in MP4. An odd last row or column is left out, as that format requires."""
    file = io.BytesIO()
    height, width = (max(2, side // 2 * 2) for side in clip.frames[0].shape[:2])
    options = {"crf": str(clip.crf), "preset": "veryfast", "threads": "1"}
    with av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("libx264", Fraction(clip.rate).limit_denominator(1001), options)
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = width, height, "yuv420p"
        scaler = av.video.reformatter.VideoReformatter()
        for rgb in clip.frames:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb[:height, :width]), "rgb24")
            container.mux(stream.encode(scaler.reformat(frame, width, height, "yuv420p", threads=1)))
        container.mux(stream.encode(None))
    return file.getvalue()


def as_video(clip: Clip) -> Video:
    return Video(io.BytesIO(encode_clip(clip)))
