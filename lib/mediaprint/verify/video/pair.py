"""Two videos compared as whole frames: turn one hit of their codes into segments, by sketches or else by codes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mediaprint.fingerprint import Fingerprint, Match
from mediaprint.hamming.distances import paired_distances
from mediaprint.models.model import Model
from mediaprint.verify.video import sketch_geometry as geometry
from mediaprint.verify.video.growth import Found, Seed
from mediaprint.verify.video.lines import Comparison
from mediaprint.verify.video.pages import shows_other_pages
from mediaprint.verify.video.segments import Aligner, Segment
from mediaprint.verify.video.thresholds import THRESHOLDS
from mediaprint.verify.video.timeline import Timeline
from mediaprint.verify.video.tracks import CodeTrack


class Hit(NamedTuple):
    query_row: int
    reference_row: int
    orientation: int
    distance: int
    crowd: int  # how many reference files the query's code hit


class VideoPair:
    """`hits` has the fields of `Hit` as its columns."""

    def __init__(self, model: Model, query: Fingerprint, reference: Fingerprint, hits: np.ndarray) -> None:
        self.query, self.reference, self._hits = Timeline(model, query), Timeline(model, reference), hits
        self._sketched = bool(len(self.query.sketches) and len(self.reference.sketches))
        standards = THRESHOLDS.by_sketches if self._sketched else THRESHOLDS.by_codes
        self._aligner = Aligner(self.query, self.reference, standards)

    def seeds(self) -> Iterator[Seed]:
        """The nearest first."""
        query_s, reference_s = self.query.fingerprint.time_s, self.reference.fingerprint.time_s
        for row in np.lexsort(self._hits.T[[1, 0, 2, 3]]):
            hit = Hit._make(self._hits[row].tolist())
            yield Seed(query_s[hit.query_row], reference_s[hit.reference_row], hit.orientation, hit.distance, row)

    def grow(self, seed: Seed, any_speed: bool) -> list[Found]:
        hit = Hit._make(self._hits[seed.row].tolist())
        segments = self._by_sketches(seed, any_speed) if self._sketched else self._by_codes(seed, hit)
        return [Found(segment, self._match(segment, hit)) for segment in segments]

    def crowd(self, segment: Segment) -> float:
        """How many reference files show this segment."""
        times = self.query.fingerprint.time_s[self._hits[:, 0]]
        crowds = self._hits[(times >= segment.query.start_s) & (times <= segment.query.end_s), 4]
        return float(np.median(crowds)) if len(crowds) else 1.0

    def _by_codes(self, seed: Seed, hit: Hit) -> list[Segment]:
        comparison = Comparison(*self._code_tracks(hit))
        return self._aligner.segments(comparison, comparison.fit_near(seed.query_s, seed.reference_s))

    def _by_sketches(self, seed: Seed, any_speed: bool) -> list[Segment]:
        paired = self.query.sketches_at(seed.query_s), self.reference.sketches_at(seed.reference_s)
        guesses = geometry.guesses(*paired, seed.framing)
        best = geometry.best_of(*paired, guesses)
        if geometry.likeness(*paired, best) < THRESHOLDS.worth_fitting:
            return []
        # In a pan, one pair of frames cannot tell a shift in time from one in space, so the plainest guess stays in.
        attempt = self._aligner.fit_sketches([guesses[0], best], seed.query_s, seed.reference_s, any_speed)
        segments = self._aligner.segments(attempt.comparison, attempt.fit)
        return [one for one in segments if not shows_other_pages(one, self.query, self.reference, attempt.placements)]

    def _code_tracks(self, hit: Hit) -> tuple[CodeTrack, CodeTrack]:
        return self.query.code_track(hit.query_row, hit.orientation), self.reference.code_track(hit.reference_row)

    def _match(self, segment: Segment, hit: Hit) -> Match:
        """Its distance is the median over the codes of whichever side has fewer of the hit's variant."""
        sides = zip(self._code_tracks(hit), (segment.query_s, segment.reference_s), strict=True)
        (sparse, sparse_s), (dense, dense_s) = sorted(sides, key=lambda side: -side[0].period_s)
        rows, order = np.unique(sparse.nearest(sparse_s)), np.argsort(sparse_s)
        partners = dense.nearest(np.interp(sparse.time_s[rows], sparse_s[order], dense_s[order]))
        distance = np.median(paired_distances(sparse.codes[rows], dense.codes[partners]))
        return segment.as_match(int(distance), self._sketched)
