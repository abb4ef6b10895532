"""Intros and end cards: logo animations, titles and still graphics that unrelated videos have in common.

A card is a brief shot of its own at the start or the end of a video, and it looks drawn, not filmed. An excerpt of a
video's last seconds differs in one of those: it is all of the query, or it starts within a shot, or it looks filmed.
"""

from itertools import pairwise

import cv2
import numpy as np

from mediaprint.verify.video.overlay import Overlay
from mediaprint.verify.video.segments import Segment, Span
from mediaprint.verify.video.sketch_geometry import detail, look
from mediaprint.verify.video.thresholds import THRESHOLDS, Drawn
from mediaprint.verify.video.timeline import Timeline
from mediaprint.verify.video.tracks import nearest_rows

_EDGE_S = 2.0
_OTHER_FOOTAGE_S = 0.7  # a video with less than this outside the segment is an excerpt, not a video with a card
_DISSOLVE_S = 0.3
_MOST = 0.8
_LAG = 4  # samples across which a change of shot is measured, so that a dissolve counts


def is_card(segment: Segment, query: Timeline, reference: Timeline, crowd: float = 1) -> bool:
    """`crowd` is how many reference files show the segment."""
    sides = (query, segment.query), (reference, segment.reference)
    if any(_shown(side).length_s - _overlap_s(span, _shown(side)) < _OTHER_FOOTAGE_S for side, span in sides):
        return False
    if not (len(query.sketches) and len(reference.sketches)):
        return _is_widely_shared(sides, crowd) or (segment.calm and all(_at_an_edge(*side) for side in sides))
    shots = [(side, _whole_shots(side, span)) for side, span in sides]
    edges = sum(_at_an_edge(*shot) for shot in shots)
    drawn = THRESHOLDS.card_at_both_edges if edges == 2 else THRESHOLDS.card_at_one_edge
    is_own_shot = all(shot != _shown(side) and shot.length_s <= drawn.longest_s for side, shot in shots)
    if edges and is_own_shot:
        filmed_s = np.mean([_filmed_share(side, span, drawn) for side, span in sides]) * segment.query.length_s
        if filmed_s < max(THRESHOLDS.shortest_s, 0.25 * segment.query.length_s):
            return True
    return _is_widely_shared(sides, crowd)


def _is_widely_shared(sides: tuple[tuple[Timeline, Span], ...], crowd: float) -> bool:
    return crowd >= THRESHOLDS.card_crowd and all(
        _at_an_edge(side, span) and span.length_s < _MOST * side.length_s for side, span in sides
    )


def _shown(side: Timeline) -> Span:
    """From the first to the last picture that is not blank."""
    return Span(float(side.fingerprint.time_s[0]), float(side.fingerprint.time_s[-1]))


def _overlap_s(one: Span, other: Span) -> float:
    return min(one.end_s, other.end_s) - max(one.start_s, other.start_s)


def _at_an_edge(side: Timeline, span: Span) -> bool:
    shown = _shown(side)
    return span.start_s <= shown.start_s + _EDGE_S or span.end_s >= shown.end_s - _EDGE_S


def _whole_shots(side: Timeline, span: Span) -> Span:
    """The span, widened to the nearest changes of shot, or to beyond the length of any card."""
    reach_s = THRESHOLDS.card_at_both_edges.longest_s
    near = side.sketches_in(span.start_s - reach_s, span.end_s + reach_s)
    if span.length_s > reach_s or len(near) <= _LAG:
        return span
    times, looks = near["time_s"], look(detail(near, np.eye(3)))
    greys = np.sort(near["pixels"].reshape(len(near), -1).astype(np.float32), axis=1)
    differs = (looks[_LAG:] * looks[:-_LAG]).sum(axis=1) < THRESHOLDS.shot_look
    shift = np.abs(greys[_LAG:] - greys[:-_LAG]).mean(axis=1)
    differs &= shift > THRESHOLDS.shot_greys + np.median(shift)
    before, after = times[:-_LAG], times[_LAG:]
    differs |= after - before > 0.5 + _LAG / 4  # blank frames lie between
    shown = _shown(side)
    start_s = max(after[differs & (before <= span.start_s)], default=max(shown.start_s, span.start_s - reach_s))
    end_s = min(before[differs & (after >= span.end_s)], default=min(shown.end_s, span.end_s + reach_s))
    return Span(max(shown.start_s, min(start_s, span.start_s)), min(shown.end_s, max(end_s, span.end_s)))


def _filmed_share(side: Timeline, span: Span, drawn: Drawn) -> float:
    """The share of the span's samples that move and are not plain."""
    sketches = side.sketches_in(*span)
    if len(sketches) < 2:
        return 1.0
    pixels = sketches["pixels"].astype(np.float32)
    moves = np.abs(np.diff(pixels, axis=0, append=pixels[-2:-1])).mean(axis=(1, 2)) > THRESHOLDS.frozen
    smooth = _smooth_cells(pixels)
    settled_s = span.start_s and span.start_s + _DISSOLVE_S
    keyframes = side.keyframes.between(settled_s, span.end_s - _DISSOLVE_S, most=16)
    if not keyframes:
        return float((moves & (smooth < drawn.smooth_cells_alone)).mean())
    pairs = list(pairwise(keyframe.grey for keyframe in keyframes[:4]))
    if pairs and all(Overlay(*pair, np.eye(3)).tracked().likeness() >= drawn.rigid for pair in pairs):
        return 0.0  # one still picture, which slides or grows
    plain = np.array([_plain_pixels(keyframe.grey) for keyframe in keyframes])
    nearest = nearest_rows(np.array([keyframe.time_s for keyframe in keyframes]), sketches["time_s"])
    return float((moves & (smooth < drawn.smooth_cells) & (plain[nearest] < drawn.plain_pixels)).mean())


def _smooth_cells(pixels: np.ndarray) -> np.ndarray:
    """Per sketch, the share of cells in which the brightness bends neither way."""
    down, across = np.diff(pixels, 2, axis=1)[:, :, 1:-1], np.diff(pixels, 2, axis=2)[:, 1:-1]
    faint = 1 + 0.01 * np.ptp(pixels, axis=(1, 2), keepdims=True)
    return (np.maximum(np.abs(down), np.abs(across)) <= faint).mean(axis=(1, 2))


def _plain_pixels(grey: np.ndarray) -> float:
    """The share of a keyframe that has no texture, or that has one of two tones if that is more."""
    texture = np.abs(grey - cv2.blur(grey.astype(np.float32), (5, 5)))
    tones = np.convolve(np.bincount(grey.ravel(), minlength=256), np.ones(7), "same")
    others = tones[np.abs(np.arange(256) - tones.argmax()) > 6]
    smooth = (texture <= 0.5 + 0.03 * np.percentile(texture, 99)).mean()
    return float(max(smooth, (tones.max() + others.max()) / grey.size))
