"""The `edited` test."""

import numpy as np

from mediaprint.fingerprint import Fingerprint, Match
from mediaprint.media.thumbnails import make_thumbnail, thumbnail_picture
from mediaprint.models.model import Model

__all__ = ["compare_stills", "make_thumbnail", "thumbnail_picture"]


def compare_stills(model: Model, query: Fingerprint, reference: Fingerprint) -> Match | None:
    if not len(query.codes) or not len(reference.codes):
        return None
    distance = int(np.bitwise_count(model.orientations(query.codes)[:, :, None] ^ reference.codes).sum(axis=-1).min())
    return Match(1 - distance / model.bits, distance, False) if distance <= model.radius * 0.6 else None
