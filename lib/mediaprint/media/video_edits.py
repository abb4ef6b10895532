"""The everyday edits of a video, for training and for measuring. Only `faster` changes the timing."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from mediaprint.media import edits
from mediaprint.media.video_clips import Clip

VideoEdit = Callable[[Clip, np.random.Generator], Clip]


def recompress(clip: Clip, rng: np.random.Generator) -> Clip:
    height, width = clip.frames[0].shape[:2]
    scale = min(1.0, 320 / max(height, width))
    return replace(_each(clip, lambda rgb: _resized(rgb, width * scale, height * scale)), crf=int(rng.integers(34, 39)))


def frame_rate(clip: Clip, rng: np.random.Generator) -> Clip:
    return at_rate(clip, float(rng.choice([rate for rate in (10, 12, 15, 24) if abs(rate - clip.rate) > 1])))


def tone(clip: Clip, rng: np.random.Generator) -> Clip:
    return _throughout(clip, edits.tone, rng)


def letterbox(clip: Clip, rng: np.random.Generator) -> Clip:
    """Black bars above and below a wide picture, or beside a tall one."""
    height, width = clip.frames[0].shape[:2]
    share = rng.uniform(0.12, 0.4)
    down, across = (round(share * height), 0) if width > height else (0, round(2 * share * width))
    return _each(clip, lambda rgb: cv2.copyMakeBorder(rgb, down, down, across, across, cv2.BORDER_CONSTANT))


def logo_and_ticker(clip: Clip, rng: np.random.Generator) -> Clip:
    height, width = clip.frames[0].shape[:2]
    band = max(2, round(rng.uniform(0.1, 0.15) * height))
    ticker = np.full((band, 4 * width, 3), rng.integers(0, 120, 3), np.uint8)
    words = "Markets close higher - Rain expected in the north - Late goal settles the final - " * 4
    cv2.putText(ticker, words, (0, round(0.75 * band)), cv2.FONT_HERSHEY_SIMPLEX, band / 40, (255, 255, 255))
    frames = [rgb.copy() for rgb in _throughout(clip, edits.logo, rng).frames]
    for index, rgb in enumerate(frames):
        rgb[-band:] = np.roll(ticker, -round(index / clip.rate * width / 5), axis=1)[:, :width]
    return replace(clip, frames=frames)


def crop(clip: Clip, rng: np.random.Generator) -> Clip:
    """15% of the width and of the height goes, not quite evenly from the two sides."""
    return cropped(clip, 0.15, *rng.uniform(0.3, 0.7, 2))


def deep_crop(clip: Clip, rng: np.random.Generator) -> Clip:
    """15% goes from every side."""
    return cropped(clip, 0.3, 0.5, 0.5)


def mirror(clip: Clip, rng: np.random.Generator) -> Clip:
    return _throughout(clip, edits.mirror, rng)


def rotate(clip: Clip, rng: np.random.Generator) -> Clip:
    height, width = clip.frames[0].shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), float(rng.choice([-4, 4])), 1)
    return _each(clip, lambda rgb: cv2.warpAffine(rgb, turn, (width, height)))


def faster(clip: Clip, rng: np.random.Generator) -> Clip:
    return at_speed(clip, 1.25)


def blurred_fill(clip: Clip, rng: np.random.Generator) -> Clip:
    """The picture on a blurred enlargement of itself: a wide one in a tall frame, and a tall one in a wide frame."""
    height, width = clip.frames[0].shape[:2]
    aspect = rng.choice([4 / 3, 16 / 9])
    size = (width, round(width * aspect)) if width > height else (round(height * aspect), height)
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    kept = min(width / size[0], height / size[1])
    sigma, brightness = rng.uniform(1, 3), rng.uniform(0.6, 1)

    def fill(rgb: np.ndarray) -> np.ndarray:
        middle = cv2.getRectSubPix(rgb, (round(size[0] * kept), round(size[1] * kept)), (width / 2, height / 2))
        blurred = cv2.GaussianBlur(_resized(middle, size[0] / 6, size[1] / 6), (0, 0), sigma)
        canvas = cv2.resize(cv2.convertScaleAbs(blurred, alpha=brightness), size)
        canvas[top : top + height, left : left + width] = rgb
        return canvas

    return _each(clip, fill)


EVERYDAY_VIDEO_EDITS: dict[str, VideoEdit] = {
    edit.__name__: edit
    for edit in (
        recompress, frame_rate, tone, letterbox, logo_and_ticker, crop, deep_crop, mirror, rotate, faster, blurred_fill,
    )
}  # fmt: skip


def joined(clips: list[Clip], like: Clip) -> Clip:
    """One clip after another, each fitted with black bars to the size and frame rate of `like`."""
    height, width = like.frames[0].shape[:2]
    frames = [_fitted(rgb, width, height) for clip in clips for rgb in at_rate(clip, like.rate).frames]
    return replace(like, frames=frames)


def at_rate(clip: Clip, rate: float) -> Clip:
    chosen = np.arange(max(1, round(clip.duration_s * rate))) * clip.rate / rate + 0.5
    return replace(clip, frames=[clip.frames[min(int(index), len(clip.frames) - 1)] for index in chosen], rate=rate)


def at_speed(clip: Clip, speed: float) -> Clip:
    """A negative speed plays it backward."""
    frames = clip.frames[:: 1 if speed > 0 else -1]
    return at_rate(replace(clip, frames=frames, rate=clip.rate * abs(speed), speed=clip.speed * speed), clip.rate)


def cropped(clip: Clip, share: float, from_left: float, from_top: float) -> Clip:
    height, width = clip.frames[0].shape[:2]
    left, top = round(share * from_left * width), round(share * from_top * height)
    right, bottom = left + round((1 - share) * width), top + round((1 - share) * height)
    return _each(clip, lambda rgb: rgb[top:bottom, left:right])


def _each(clip: Clip, change: Callable[[np.ndarray], np.ndarray]) -> Clip:
    return replace(clip, frames=[change(rgb) for rgb in clip.frames])


def _throughout(clip: Clip, edit: edits.Edit, rng: np.random.Generator) -> Clip:
    """A still's edit, with the same random choices for every frame."""
    seed = rng.integers(1 << 32)
    return _each(clip, lambda rgb: edit(rgb, np.random.default_rng(seed)))


def _resized(rgb: np.ndarray, width: float, height: float) -> np.ndarray:
    return cv2.resize(rgb, (max(1, round(width)), max(1, round(height))), interpolation=cv2.INTER_AREA)


def _fitted(rgb: np.ndarray, width: int, height: int) -> np.ndarray:
    scale = min(width / rgb.shape[1], height / rgb.shape[0])
    picture = _resized(rgb, rgb.shape[1] * scale, rgb.shape[0] * scale)
    down, across = height - picture.shape[0], width - picture.shape[1]
    return cv2.copyMakeBorder(
        picture, down // 2, down - down // 2, across // 2, across - across // 2, cv2.BORDER_CONSTANT
    )
