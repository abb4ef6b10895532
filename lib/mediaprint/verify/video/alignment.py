"""The segments that two videos share, grown from the join's hits."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mediaprint.fingerprint import Fingerprint, Match
from mediaprint.models.model import Model
from mediaprint.verify.video.cards import is_card
from mediaprint.verify.video.growth import shared_segments
from mediaprint.verify.video.pair import VideoPair
from mediaprint.verify.video.still_in_video import find_still
from mediaprint.verify.video.timeline import length_s


def align(model: Model, query: Fingerprint, reference: Fingerprint, seeds: np.ndarray) -> list[Match]:
    """One match per shared segment, in the query's order. Either side may be a still.

    `seeds` has rows of query code index, reference code index, orientation, distance and crowd: how many
    reference files that query code hit.
    """
    if not len(seeds):
        return []
    if "image" in (query.info.kind, reference.info.kind):
        return find_still(model, query, reference, seeds)
    pair = VideoPair(model, query, reference, seeds)
    found = shared_segments(pair, model.bits // 64)
    return [match for segment, match in found if not is_card(segment, pair.query, pair.reference, pair.crowd(segment))]


def coverage(matches: list[Match], query: Fingerprint, reference: Fingerprint) -> tuple[float, float]:
    """The share of the query, and of the reference, that the matches cover. A matched still is covered whole."""
    return _covered(matches, query), _covered(map(swapped, matches), reference)


def swapped(match: Match) -> Match:
    """The same match, seen from the reference."""
    return replace(
        match,
        query_start_s=match.reference_start_s,
        query_end_s=match.reference_end_s,
        reference_start_s=match.query_start_s,
        reference_end_s=match.query_end_s,
        query_region=match.reference_region,
        reference_region=match.query_region,
        speed=round(1 / match.speed, 2) if match.speed else None,
    )


def _covered(matches: Iterable[Match], query: Fingerprint) -> float:
    spans = sorted((match.query_start_s or 0.0, match.query_end_s or 0.0) for match in matches)
    if query.info.kind == "image":
        return float(bool(spans))
    total_s = reached_s = 0.0
    for start_s, end_s in spans:
        total_s += max(0.0, end_s - max(start_s, reached_s))
        reached_s = max(reached_s, end_s)
    return min(1.0, round(total_s / length_s(query), 4))
