"""One video's samples, by time."""

from functools import cached_property

import numpy as np

from mediaprint.fingerprint import Fingerprint
from mediaprint.media.keyframes import Keyframes
from mediaprint.media.sketches import read_sketches
from mediaprint.models.model import Model
from mediaprint.verify.video.tracks import STEP_S, CodeTrack, SketchTrack, nearest_rows

_SKETCH_PERIOD_S = 0.3  # a moment further than this from every sketch is blank


class Timeline:
    """`sketches` stand in for the stored ones where only a region of the picture is compared."""

    def __init__(self, model: Model, fingerprint: Fingerprint, sketches: np.ndarray | None = None) -> None:
        self.model, self.fingerprint = model, fingerprint
        self.span_s: float = getattr(model.features, "span_s", 0.0)  # a code covers this long, centred on its time
        self.sketches = read_sketches(fingerprint.thumbnail or b"") if sketches is None else sketches
        self.sketch_s = np.ascontiguousarray(self.sketches["time_s"])
        self.length_s = length_s(fingerprint, self.span_s)
        self._tracks: dict[tuple[int, int], CodeTrack] = {}

    @cached_property
    def keyframes(self) -> Keyframes:
        return Keyframes(self.fingerprint.thumbnail)

    def sketches_at(self, times: np.ndarray | float) -> np.ndarray:
        return self.sketches[nearest_rows(self.sketch_s, np.atleast_1d(times))]

    def sketches_in(self, start_s: float, end_s: float) -> np.ndarray:
        return self.sketches[slice(*np.searchsorted(self.sketch_s, [start_s, end_s]))]

    def sketch_track(self, placement: np.ndarray, trust: np.ndarray | float = 1.0, pace: float = 1.0) -> SketchTrack:
        return SketchTrack(
            self.sketch_s, _SKETCH_PERIOD_S, 0.0, self.length_s, trust, self.sketches, placement, pace=pace
        )

    def code_track(self, row: int, orientation: int = 0) -> CodeTrack:
        """The codes of the same variant as that row."""
        key = int(self.fingerprint.variant[row]), orientation
        if key not in self._tracks:
            rows = self.fingerprint.variant == key[0]
            times, codes = self.fingerprint.time_s[rows], self.model.orientations(self.fingerprint.codes[rows])
            start_s, end_s = self.span_s / 2, max(self.length_s - self.span_s / 2, self.span_s / 2 + STEP_S)
            self._tracks[key] = CodeTrack(
                times, _period_s(times), start_s, end_s, 1.0, codes[orientation], self.model.bits
            )
        return self._tracks[key]


def length_s(fingerprint: Fingerprint, span_s: float = 0.0) -> float:
    """How long a video lasts. A header may be missing, too short, or in a damaged file too long."""
    last_s = float(fingerprint.time_s[-1]) + span_s / 2 if len(fingerprint.time_s) else 0.0
    stated_s = fingerprint.info.duration_s
    return stated_s if stated_s and stated_s > last_s and not fingerprint.damage else last_s + STEP_S


def _period_s(times: np.ndarray) -> float:
    return max(float(np.median(np.diff(times))), STEP_S) if len(times) > 1 else 1.0
