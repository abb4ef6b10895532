"""Find a video's own picture inside letterbox, pillarbox, caption bars or a blurred copy of itself.

One frame cannot tell a dark or smooth scene from a bar, so the box is found for a few frames together.
"""

import cv2
import numpy as np

Box = tuple[int, int, int, int]  # left, top, right, bottom; the last two are exclusive

_BLACK = 10
_KINK = 4  # a second difference, in grey levels, that blur and flat colour stay below
_SMALLEST_SHARE = 0.2
_THINNEST_BAR = 4  # pixels
_LAYERS = 3


def active_box(frames: np.ndarray) -> Box:
    """The part of these small grey frames, shaped (time, height, width), that is not padding."""
    lit = (frames.max(axis=0) > _BLACK).view(np.uint8)
    down, across = _kinks(frames, 0, 2), _kinks(frames, 2, 0)
    height, width = lit.shape
    box = (0, 0, width, height)
    for _ in range(_LAYERS):  # a letterboxed film may be padded again
        left, top, right, bottom = before = box
        top, bottom = _narrowed(lit[:, left:right], down[:, left:right], top, bottom, 1)
        left, right = _narrowed(lit[top:bottom], across[top:bottom], left, right, 0)
        if (box := (left, top, right, bottom)) == before:
            break
    return box


def _kinks(frames: np.ndarray, across: int, down: int) -> np.ndarray:
    """Per pixel, the share of frames in which brightness bends sharply in that direction."""
    bends = cv2.Sobel(frames.reshape(-1, frames.shape[2]), cv2.CV_16S, across, down, ksize=1)
    sharp = (cv2.convertScaleAbs(bends) > _KINK).view(np.uint8).reshape(frames.shape)
    return sharp.sum(axis=0, dtype=np.uint8) * np.float32(1 / len(frames))


def _narrowed(lit: np.ndarray, kinks: np.ndarray, start: int, end: int, axis: int) -> tuple[int, int]:
    """The lines from `start` to `end` without one layer of bars. `axis` runs along a line."""
    light, detail = (
        cv2.reduce(image, axis, cv2.REDUCE_AVG, dtype=cv2.CV_32F).ravel()[start:end] for image in (lit, kinks)
    )
    shown = np.flatnonzero(light > 0.02)
    if not len(shown):
        return start, end
    before, after = int(shown[0]), len(light) - 1 - int(shown[-1])
    if max(before, after) < 2:
        before, after = _framing_bars(detail)
    fits = end - start - before - after >= max(8, _SMALLEST_SHARE * lit.shape[1 - axis])
    return (start + before, end - after) if fits else (start, end)


def _framing_bars(detail: np.ndarray) -> tuple[int, int]:
    """Bars of any kind end in a straight edge with little detail outside it. Two at equal depth are surer than one."""
    half = len(detail) // 2
    if half <= _THINNEST_BAR + 2:
        return 0, 0
    sides = np.stack([detail[:half], detail[: -half - 1 : -1]])
    sides[:, 0] = 0  # the outermost line has no neighbour to bend against
    edge = np.maximum(sides[:, 3:-1], sides[:, 4:])
    outside = np.cumsum(sides, axis=1)[:, 1:-3] / np.arange(2, half - 2, dtype=np.float32)
    clarity = edge - 2 * outside - 2 * sides[:, 1:-3]
    paired = np.flatnonzero((clarity.min(axis=0) > 0.15) & (clarity.sum(axis=0) > 0.7))
    if len(paired):
        return _edge_at(sides[0], paired[0] + 3), _edge_at(sides[1], paired[0] + 3)
    return 0, 0


def _edge_at(detail: np.ndarray, near: int) -> int:
    """A step bends the line on either side of it; the picture starts at the second."""
    lines = detail[near - 1 : near + 3]
    return int(near + np.argmax(lines > 0.6 * lines.max()))
