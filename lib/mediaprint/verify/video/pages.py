"""Slides and other pages of one layout look alike in a sketch, and nothing moves to tell them apart. Keyframes can."""

import numpy as np

from mediaprint.verify.stills.evidence import ground_share
from mediaprint.verify.video.overlay import Overlay
from mediaprint.verify.video.segments import Segment
from mediaprint.verify.video.sketch_geometry import Placements, onto
from mediaprint.verify.video.thresholds import THRESHOLDS
from mediaprint.verify.video.timeline import Timeline

_CHECKED_KEYFRAMES = 5


def shows_other_pages(segment: Segment, query: Timeline, reference: Timeline, placements: Placements) -> bool:
    if not segment.calm or not query.keyframes:
        return False
    order, overlays = np.argsort(segment.reference_s), []
    for keyframe in reference.keyframes.between(*segment.reference, _CHECKED_KEYFRAMES):
        query_s = float(np.interp(keyframe.time_s, segment.reference_s[order], segment.query_s[order]))
        frame = query.keyframes.nearest(query_s)
        warp = np.linalg.solve(onto(*frame.box), placements[0] @ np.linalg.solve(placements[1], onto(*keyframe.box)))
        overlays.append(Overlay(keyframe.grey, frame.grey, warp))
    return are_other_pages(overlays)


def are_other_pages(overlays: list[Overlay]) -> bool:
    pages = (overlay for overlay in overlays if ground_share(overlay.keyframe) > THRESHOLDS.page_ground)
    return 2 * sum(page.tracked().conflict > THRESHOLDS.page_conflict for page in pages) > len(overlays)
