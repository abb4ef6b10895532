"""Keyframes: small grey JPEGs of a video, from which its local codes are made without reading it again.

They lie among the sketches in the video's thumbnail, cut into records of the same size whose box is empty. The parts of
a long video so still join by concatenation.
"""

from typing import NamedTuple

import cv2
import numpy as np

from mediaprint.media.active_picture import Box
from mediaprint.media.sketches import SIDE, SKETCH, box_shares, is_sketch

PERIOD_S = 2
AREA_SIDE = 96  # of a square with a keyframe's area
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 40, cv2.IMWRITE_JPEG_OPTIMIZE, 1)


class Keyframe(NamedTuple):
    time_s: float
    box: np.ndarray  # the part of the frame that it shows: left, top, right and bottom, from 0 to 1
    grey: np.ndarray


def keyframe_of(grey: np.ndarray, box: Box, time_s: float) -> bytes:
    """The records that hold this part of the frame: four bytes for the box, the JPEG, and zeros."""
    left, top, right, bottom = box
    scale = min(1.0, AREA_SIDE / ((right - left) * (bottom - top)) ** 0.5)
    size = max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale))
    small = cv2.resize(grey[top:bottom, left:right], size, interpolation=cv2.INTER_LINEAR)
    data = bytes(box_shares(box, grey.shape)) + cv2.imencode(".jpg", small, _JPEG)[1].tobytes()
    pieces = np.frombuffer(data + bytes(-len(data) % SIDE**2), np.uint8).reshape(-1, SIDE, SIDE)
    records = np.zeros(len(pieces), SKETCH)
    records["time_s"], records["pixels"] = time_s, pieces
    return records.tobytes()


class Keyframes:
    """Those in a video's thumbnail, decoded when they are asked for. Version 0.1 stored none."""

    def __init__(self, thumbnail: bytes | None) -> None:
        records = np.frombuffer(thumbnail or b"", SKETCH)
        records = records[~is_sketch(records)]
        self.time_s, starts = np.unique(records["time_s"], return_index=True)
        self._pieces = np.split(records["pixels"], starts[1:])

    def __len__(self) -> int:
        return len(self.time_s)

    def at(self, row: int) -> Keyframe:
        time_s, data = float(self.time_s[row]), self._pieces[row].ravel()
        return Keyframe(time_s, data[:4] / 255, np.asarray(cv2.imdecode(data[4:], cv2.IMREAD_GRAYSCALE)))

    def nearest(self, time_s: float) -> Keyframe:
        return self.at(int(np.abs(self.time_s - time_s).argmin()))

    def between(self, start_s: float, end_s: float, most: int) -> list[Keyframe]:
        """At most so many, evenly spread."""
        rows = np.arange(*np.searchsorted(self.time_s, [start_s, end_s]))
        return [self.at(row) for row in rows[:: -(-len(rows) // most) or 1]]
