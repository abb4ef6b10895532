"""The `partial` test: keypoints say where one picture might lie in another, and the pixels say whether it does."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from mediaprint.fingerprint import Match, Region
from mediaprint.media.borders import Box
from mediaprint.models.local_codes import LocalCodes
from mediaprint.models.model import Model
from mediaprint.verify.stills.covers import has_seams, is_painted_over
from mediaprint.verify.stills.evidence import Evidence, ground_share
from mediaprint.verify.stills.geometry import best_fit, box_around, moved, overlap
from mediaprint.verify.stills.overlaying import Overlay, overlaid
from mediaprint.verify.stills.strangers import are_two_posts, is_writing
from mediaprint.verify.stills.thresholds import THRESHOLDS

_SMALLEST_SIDE = 16
_RIM = 4  # pixels at the edge of a pasted picture, whose detail mixes with what is around it
_WHOLE = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])


class Described(NamedTuple):
    grey: np.ndarray
    codes: LocalCodes


@dataclass(frozen=True, slots=True)
class SharedPart:
    score: float
    query_region: Region
    reference_region: Region
    # Whether this picture is a plain crop of the other
    query_in_reference: bool
    reference_in_query: bool
    distance: int = 0  # the median between the local codes that found it

    def match(self, distance: int) -> Match:
        return Match(self.score, distance, query_region=self.query_region, reference_region=self.reference_region)


def compare_parts(model: Model, query: Described, reference: Described) -> SharedPart | None:
    fit = best_fit(model, query.codes, reference.codes, THRESHOLDS.fewest_keypoints)
    shared = shared_part(query.grey, reference.grey, fit.warp) if fit else None
    return replace(shared, distance=fit.distance) if fit and shared else None


def shared_part(query: np.ndarray, reference: np.ndarray, warp: np.ndarray) -> SharedPart | None:
    """Whether two grey pictures are copies where `warp`, roughly, lays the reference on the query."""
    if (overlay := overlaid(query, reference, warp)) is None:
        return None
    evidence = Evidence.of(overlay.query, overlay.reference, overlay.inside)
    whole = (0, 0, overlay.inside.shape[1], overlay.inside.shape[0])
    for box in dict.fromkeys([_agreeing_box(evidence), whole]):
        if shared := _judged(overlay, evidence.within(box), box, is_cut=box != whole):
            # A picture that was pasted into another is that one's source, and no mere part of it.
            return replace(
                shared,
                query_in_reference=shared.query_in_reference and not has_seams(reference, shared.reference_region),
                reference_in_query=shared.reference_in_query and not has_seams(query, shared.query_region),
            )
    return None


def _judged(overlay: Overlay, evidence: Evidence, box: Box, *, is_cut: bool) -> SharedPart | None:
    if min(evidence.inside.shape) < _SMALLEST_SIDE:
        return None
    in_reference = overlap(np.linalg.inv(overlay.warp), _corners(overlay, box))
    in_query = moved(in_reference, overlay.warp)
    query_share, reference_share = (cv2.contourArea(points.astype(np.float32)) for points in (in_query, in_reference))
    if max(query_share, reference_share) < _least_share(overlay, evidence):
        return None
    support, score = evidence.support.sum(), evidence.likeness(evidence.support)
    if support < THRESHOLDS.least_support or score < THRESHOLDS.least_partial_likeness:
        return None
    height, width = evidence.inside.shape
    inner = evidence.within((_RIM, _RIM, width - _RIM, height - _RIM))
    is_clean = _is_clean(inner)
    if (is_cut or not is_clean) and evidence.pictorial_support < THRESHOLDS.least_pictorial * support:
        return None
    if are_two_posts(inner):
        return None
    is_covered = not is_clean and support > THRESHOLDS.least_uncovered * evidence.area and is_painted_over(evidence)
    if not (is_clean or is_covered) or is_writing(evidence.pictures[1, evidence.differs.mean(axis=1) < 0.75]):
        return None
    is_bare = inner.differs.sum() < THRESHOLDS.most_bare_difference * inner.area
    regions, shares = (box_around(in_query), box_around(in_reference)), (query_share, reference_share)
    is_upright = all(map(_fills, shares, regions))
    query_in, reference_in = (bool(is_bare and is_upright and share > THRESHOLDS.whole_share) for share in shares)
    return SharedPart(score, *regions, query_in, reference_in)


def _fills(share: float, box: Region) -> bool:
    return share > THRESHOLDS.upright_fill * (box.right - box.left) * (box.bottom - box.top)


def _least_share(overlay: Overlay, evidence: Evidence) -> float:
    """A part that lies in the same place in both, or is mostly margin, is likelier a template than a picture."""
    lie_alike = np.abs(moved(_WHOLE, overlay.warp) - _WHOLE).max() < THRESHOLDS.same_placing
    is_doubtful = lie_alike or ground_share(evidence.pictures[1]) > THRESHOLDS.page_ground
    return THRESHOLDS.least_doubtful_share if is_doubtful else THRESHOLDS.least_share


def _is_clean(evidence: Evidence) -> bool:
    against = np.count_nonzero(evidence.differs)
    return bool(
        against < THRESHOLDS.most_difference * (against + evidence.support.sum())
        and evidence.own_detail < THRESHOLDS.most_partial_own
        and evidence.stray < THRESHOLDS.most_partial_stray
    )


def _corners(overlay: Overlay, box: Box) -> np.ndarray:
    """In shares of the reference."""
    left, top, right, bottom = box
    return moved(np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float), overlay.to_reference)


def _agreeing_box(evidence: Evidence) -> Box:
    """Without the rows and columns at the edges in which next to nothing agrees, such as a collage's next tile."""
    balance = evidence.agrees * evidence.shape - 0.12 * evidence.differs
    left, right = 0, balance.shape[1]
    for _ in range(2):
        top, bottom = _best_run(balance[:, left:right].sum(axis=1))
        left, right = _best_run(balance[top:bottom].sum(axis=0))
    return left, top, right, bottom


def _best_run(values: np.ndarray) -> tuple[int, int]:
    """The range with the highest sum. Rows that say nothing either way stay in it."""
    running = np.concatenate([[0], np.cumsum(values + 0.05)])
    end = int((running - np.minimum.accumulate(running)).argmax())
    start = int(running[: end + 1].argmin())
    return 0 if start <= _RIM else start, len(values) if end >= len(values) - _RIM else end
