"""The `edited` test: near codes say how two pictures might fit, and their thumbnails say whether they do."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mediaprint.features.gradient import CROPS, PLAIN, TRIMMED, WHOLE, GradientFeatures, describe_variants
from mediaprint.fingerprint import Fingerprint, Match
from mediaprint.media.orientation import INVERSE, orient
from mediaprint.media.thumbnails import thumbnail_box, thumbnail_picture
from mediaprint.models.catalog import builtin_model
from mediaprint.models.model import Model
from mediaprint.verify.stills.registration import agreement, agreement_in_place
from mediaprint.verify.stills.strangers import border_holds_a_picture
from mediaprint.verify.stills.thresholds import THRESHOLDS

_ATTEMPTS = 2


def compare_stills(model: Model, query: Fingerprint, reference: Fingerprint) -> Match | None:
    """Whether one picture is an edit of the other. Without thumbnails, only much nearer codes count."""
    if not len(query.codes) or not len(reference.codes):
        return None
    # Fitting one picture to another has a direction. A fixed one gives the same answer whichever side asks.
    query, reference = sorted((query, reference), key=lambda side: (side.thumbnail or b"", side.codes.tobytes()))
    distances = _distances(model, query, reference)
    distance = int(distances.min())
    if not query.thumbnail or not reference.thumbnail:
        is_near = distance <= THRESHOLDS.unverified_share_of_radius * model.radius
        return Match(1 - distance / model.bits, distance, verified=False) if is_near else None
    if not isinstance(model.features, GradientFeatures) or len(distances) == 1:
        guide = builtin_model("gradient-v1")
        query, reference = _recoded(guide, query), _recoded(guide, reference)
        distances = _distances(guide, query, reference)
    for score in _scores(distances, query, reference):
        if score >= THRESHOLDS.least_agreement:
            return Match(score, distance)
    return None


def _distances(model: Model, query: Fingerprint, reference: Fingerprint) -> np.ndarray:
    """By orientation, query code and reference code. As in the search, one of the two must be a probe."""
    bits = np.bitwise_count(model.orientations(query.codes)[:, :, None] ^ reference.codes).sum(axis=-1, dtype=np.int32)
    query_probes, reference_probes = (
        np.array([variant in model.features.probe_variants for variant in side.variant.tolist()], bool)
        for side in (query, reference)
    )
    return np.where(query_probes[:, None] | reference_probes, bits, model.bits + 1)


def _recoded(guide: Model, fingerprint: Fingerprint) -> Fingerprint:
    """Gradient codes of the thumbnail, for models whose own say nothing of crops and turns."""
    assert fingerprint.thumbnail
    values, variants = describe_variants(thumbnail_picture(fingerprint.thumbnail), thumbnail_box(fingerprint.thumbnail))
    return replace(fingerprint, codes=guide.encode(values), variant=np.array(variants))


def _scores(distances: np.ndarray, query: Fingerprint, reference: Fingerprint) -> Iterator[float]:
    """Try the nearest pairs of codes in turn, and then the plain pictures as they lie."""
    may_trim = not (_trims_a_picture(query) and _trims_a_picture(reference))
    for place in np.argsort(distances, axis=None, kind="stable")[: _ATTEMPTS * may_trim]:
        orientation, row, column = (int(index) for index in np.unravel_index(place, distances.shape))
        part, whole = (query, int(query.variant[row])), (reference, int(reference.variant[column]))
        if part[1] > TRIMMED:
            part, whole, orientation = whole, part, INVERSE[orientation]
        window = WHOLE if whole[1] <= TRIMMED else CROPS[whole[1] - TRIMMED - 1]
        yield agreement(orient(_picture(*part), orientation), _picture(*whole), window)
    if distances.size:
        turned = orient(_picture(query, PLAIN), int(distances[:, 0, 0].argmin()))
        if not may_trim:
            yield agreement(turned, _picture(reference, PLAIN), WHOLE)
        yield agreement_in_place(turned, _picture(reference, PLAIN))


def _trims_a_picture(fingerprint: Fingerprint) -> bool:
    assert fingerprint.thumbnail
    return border_holds_a_picture(_picture(fingerprint, PLAIN), thumbnail_box(fingerprint.thumbnail))


def _picture(fingerprint: Fingerprint, variant: int) -> np.ndarray:
    assert fingerprint.thumbnail
    left, top, right, bottom = thumbnail_box(fingerprint.thumbnail)
    picture = thumbnail_picture(fingerprint.thumbnail)
    return picture if variant == PLAIN else picture[top:bottom, left:right]
