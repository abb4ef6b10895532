"""Two videos' fingerprints: turn one seed into a checked stretch, by their sketches or else by their codes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mediaprint.fingerprint import Fingerprint, Match
from mediaprint.hamming.distances import paired_distances
from mediaprint.media.sketches import read_sketches
from mediaprint.models.model import Model
from mediaprint.verify.video import sketch_geometry as geometry
from mediaprint.verify.video.lines import Comparison, Fit, Line, motion_agreement, tick_of
from mediaprint.verify.video.tracks import STEP_S, CodeTrack, SketchTrack, nearest_rows

SHORTEST_S = 1.5  # of picture in a stretch, unless a whole video is shorter
_AMPLE_S = 3.5
_CALM = 0.3  # below this mean activity, motion is too faint to confirm anything
_WORTH_FITTING = 0.45


class Standards(NamedTuple):
    """What a stretch must reach. Different takes of a scene look alike, so the motion has to agree as well."""

    unlike: float  # the likeness of looks that is evidence neither way
    pairs: tuple[tuple[float, float], ...]  # of look and motion; any one pair will do
    calm_look: float  # enough by itself where nothing moves

    def met(self, look: float, motion: float, calm: bool) -> bool:
        return (calm and look >= self.calm_look) or any(
            look >= least and motion >= agreed for least, agreed in self.pairs
        )


_BY_SKETCHES = Standards(0.4, ((0.5, 0.58), (0.6, 0.5), (0.92, 0.38)), 0.85)
_BY_CODES = Standards(0.4, ((0.5, 0.35), (0.62, 0.22)), 0.85)


class Seed(NamedTuple):
    query_row: int
    reference_row: int
    orientation: int
    distance: int
    crowd: int


@dataclass(frozen=True)
class Stretch:
    match: Match
    query_s: tuple[float, float]
    reference_s: tuple[float, float]
    evidence: float
    calm: bool  # so its place is uncertain


class Timeline:
    """When a fingerprint's samples were taken."""

    def __init__(self, model: Model, fingerprint: Fingerprint) -> None:
        self.fingerprint = fingerprint
        self.span_s: float = getattr(model.features, "span_s", 0.0)  # a code covers this long, centred on its time
        self.sketches = read_sketches(fingerprint.thumbnail or b"")
        self.sketch_s = np.ascontiguousarray(self.sketches["time_s"])
        self.length_s = length_s(fingerprint, self.span_s)
        self._tracks: dict[tuple[int, int], CodeTrack] = {}
        self._model = model

    def sketches_at(self, times: np.ndarray) -> np.ndarray:
        return self.sketches[nearest_rows(self.sketch_s, times)]

    def sketch_track(self, placement: np.ndarray, trust: np.ndarray | float) -> SketchTrack:
        return SketchTrack(self.sketch_s, 0.3, 0.0, self.length_s, trust, self.sketches, placement)

    def code_track(self, row: int, orientation: int = 0) -> CodeTrack:
        """The codes of the same variant as that row."""
        key = int(self.fingerprint.variant[row]), orientation
        if key not in self._tracks:
            rows = self.fingerprint.variant == key[0]
            times, codes = self.fingerprint.time_s[rows], self._model.orientations(self.fingerprint.codes[rows])
            start_s, end_s = self.span_s / 2, max(self.length_s - self.span_s / 2, self.span_s / 2 + STEP_S)
            self._tracks[key] = CodeTrack(
                times, _period_s(times), start_s, end_s, 1.0, codes[orientation], self._model.bits
            )
        return self._tracks[key]


class VideoPair:
    def __init__(self, model: Model, query: Fingerprint, reference: Fingerprint) -> None:
        self.query, self.reference = Timeline(model, query), Timeline(model, reference)
        self._sketched = bool(len(self.query.sketches) and len(self.reference.sketches))
        self._shorter_s = max(STEP_S, min(side.length_s - side.span_s for side in (self.query, self.reference)))
        self._standards = _BY_SKETCHES if self._sketched else _BY_CODES

    def times(self, seed: Seed) -> tuple[float, float]:
        return self.query.fingerprint.time_s[seed.query_row], self.reference.fingerprint.time_s[seed.reference_row]

    def stretches(self, seed: Seed) -> list[Stretch]:
        """The stretch through this seed, and the one at equal times if the seed fits that too."""
        found = self._by_sketches(seed) if self._sketched else self._by_codes(seed)
        if found is None:
            return []
        comparison, line = found[0].expecting(found[1]), found[1].line
        first = self._checked(comparison.follow(line), seed)
        # In a static shot or a loop many lines fit, and a whole copy's is the one without an offset.
        if first is None:
            return []
        is_whole = first.query_s[1] - first.query_s[0] > min(self.query.length_s, self.reference.length_s) - 0.5
        if is_whole or abs(line.reference - line.query) <= 1 or line.query not in comparison.reference.ticks:
            return [first]
        second = self._checked(comparison.follow(Line(line.query, line.query, 1.0)), seed)
        return [first, second] if second and second.evidence >= 0.98 * first.evidence else [first]

    def _by_codes(self, seed: Seed) -> tuple[Comparison, Fit]:
        comparison = Comparison(*self._code_tracks(seed), self._standards.unlike)
        return comparison, self._fit(comparison, *self.times(seed))

    def _by_sketches(self, seed: Seed) -> tuple[Comparison, Fit] | None:
        """Place the frames on each other from one pair of them, fit a line, and do both again along that line."""
        query_s, reference_s = self.times(seed)
        paired = self.query.sketches_at(np.array([query_s])), self.reference.sketches_at(np.array([reference_s]))
        guesses = geometry.guesses(*paired, seed.orientation)
        best = geometry.best_of(*paired, guesses)
        if geometry.likeness(*paired, best) < _WORTH_FITTING:
            return None
        # In a pan, one pair of frames cannot tell a shift in time from one in space, so the plainest guess stays in.
        fits = [(self._fit(self._placed(guess), query_s, reference_s), guess) for guess in (guesses[0], best)]
        (line, _, _), placements = max(fits, key=lambda fit: fit[0].evidence)
        ticks = line.query + np.arange(-16, 17, 4)
        paired = self.query.sketches_at(ticks * STEP_S), self.reference.sketches_at(line.at(ticks) * STEP_S)
        placements = geometry.refined(*paired, placements)
        comparison = self._placed(placements, geometry.balance(*paired, placements))
        return comparison, self._fit(comparison, query_s, line.reference * STEP_S)

    def _placed(self, placements: geometry.Placements, trust: np.ndarray | float = 1.0) -> Comparison:
        tracks = self.query.sketch_track(placements[0], trust), self.reference.sketch_track(placements[1], trust)
        return Comparison(*tracks, self._standards.unlike)

    def _code_tracks(self, seed: Seed) -> tuple[CodeTrack, CodeTrack]:
        return self.query.code_track(seed.query_row, seed.orientation), self.reference.code_track(seed.reference_row)

    @staticmethod
    def _fit(comparison: Comparison, query_s: float, reference_s: float) -> Fit:
        return comparison.fit_near(tick_of(query_s, comparison.query), tick_of(reference_s, comparison.reference))

    def _checked(self, steps: np.ndarray, seed: Seed) -> Stretch | None:
        shown = steps[steps["weight"] > 0]
        shown_s = STEP_S * shown["weight"].sum()
        if shown_s < min(SHORTEST_S, 0.7 * self._shorter_s):
            return None
        look, calm = float(np.average(shown["look"], weights=shown["weight"])), bool(shown["activity"].mean() < _CALM)
        motion = motion_agreement(shown)
        # A moment can agree by chance, so a brief stretch has to agree better, and to move.
        brevity = max(0.0, 1 - shown_s / min(_AMPLE_S, 0.7 * self._shorter_s))
        if not self._standards.met(look, motion - 0.3 * brevity, calm and not brevity):
            return None
        query_s, reference_s = _bounds(steps["query"], self.query), _bounds(steps["reference"], self.reference)
        score = min(1.0, look if calm else (look + motion) / 2)
        match = Match(score, self._distance(shown, seed), self._sketched, *query_s, *reference_s)
        return Stretch(match, query_s, reference_s, float(steps["evidence"].sum()), calm)

    def _distance(self, steps: np.ndarray, seed: Seed) -> int:
        """The median over the codes of whichever side has fewer of the seed's variant."""
        sides = list(zip(self._code_tracks(seed), (steps["query"] * STEP_S, steps["reference"] * STEP_S), strict=True))
        (sparse, sparse_s), (dense, dense_s) = sorted(sides, key=lambda side: -side[0].period_s)
        rows = np.unique(sparse.nearest(sparse_s))
        partners = dense.nearest(np.interp(sparse.time_s[rows], sparse_s, dense_s))
        return int(np.median(paired_distances(sparse.codes[rows], dense.codes[partners])))


def length_s(fingerprint: Fingerprint, span_s: float = 0.0) -> float:
    """How long a video lasts. A header may be missing, too short, or in a damaged file too long."""
    last_s = float(fingerprint.time_s[-1]) + span_s / 2 if len(fingerprint.time_s) else 0.0
    stated_s = fingerprint.info.duration_s
    return stated_s if stated_s and stated_s > last_s and not fingerprint.damage else last_s + STEP_S


def _period_s(times: np.ndarray) -> float:
    return max(float(np.median(np.diff(times))), STEP_S) if len(times) > 1 else 1.0


def _bounds(ticks: np.ndarray, side: Timeline) -> tuple[float, float]:
    start_s, end_s = ticks[0] * STEP_S - side.span_s / 2, (ticks[-1] + 1) * STEP_S + side.span_s / 2
    return round(max(0.0, float(start_s)), 3), round(min(side.length_s, float(end_s)), 3)
