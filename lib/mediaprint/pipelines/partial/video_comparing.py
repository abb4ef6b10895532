"""Checking a pair with a video in it for a shared region. This runs in the decoding process, which imports no Spark."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mediaprint.engine.isolation import extend_time_limit
from mediaprint.errors import StoreError, UnreadableMedia
from mediaprint.fingerprint import Fingerprint, Match
from mediaprint.lake.fingerprint_rows import from_row
from mediaprint.models.model import Model
from mediaprint.pipelines.lookup.comparing import original
from mediaprint.pipelines.reading import SLOWEST_DECODING
from mediaprint.pipelines.settings import TIMEOUT_S
from mediaprint.vocabulary import Relation

if TYPE_CHECKING:
    from mediaprint.verify.video.reframed import Anchor


@dataclass(frozen=True)
class RegionComparer:
    """From a row with `query`, `reference`, and `seeds` that hold the `anchors` and the matches already `known`."""

    model: Model

    def __call__(self, pair: Mapping[str, Any]) -> dict[str, Any]:
        from mediaprint.verify.video.alignment import coverage

        query, reference, (seeds,) = from_row(pair["query"]), from_row(pair["reference"]), pair["seeds"]
        known = [Match(**match) for match in seeds["known"] or ()]
        extend_time_limit(TIMEOUT_S + SLOWEST_DECODING * (query.info.duration_s or 0))
        try:
            matches = self._matches(pair["query"], query, reference, _open_anchors(seeds["anchors"], known), known)
        except (StoreError, UnreadableMedia) as error:
            return {"settled": False, "trouble": f"the query {error}"}
        if not matches:
            return {"settled": True}
        sides = zip(
            ("query", "reference"), (query, reference), coverage(known + matches, query, reference), strict=True
        )
        coverages = {f"{role}_coverage": share for role, side, share in sides if side.info.kind == "video"}
        return {"settled": True, "relation": Relation.PARTIAL, "matches": list(map(asdict, matches)), **coverages}

    def _matches(
        self, file: Any, query: Fingerprint, reference: Fingerprint, anchors: list[Anchor], known: list[Match]
    ) -> list[Match]:
        from mediaprint.features.local import QUERY
        from mediaprint.media.thumbnails import thumbnail_picture
        from mediaprint.verify.video.reframed import align_regions
        from mediaprint.verify.video.reframed_stills import find_moment, find_photo

        if not anchors or not reference.thumbnail:
            return []
        with original(file) as media:
            if query.info.kind == "image":
                return find_moment(self.model, media.grey(QUERY.side), reference, anchors)
            if reference.info.kind == "image":
                return find_photo(query, media, thumbnail_picture(reference.thumbnail), anchors)
            return align_regions(self.model, query, media, reference, anchors, known)


def _open_anchors(rows: list[dict[str, Any]], known: list[Match]) -> list[Anchor]:
    """Those that no match of whole frames explains. With a still, any such match does."""
    from mediaprint.verify.video.reframed import Anchor, lies_in

    if any(None in (match.query_start_s, match.reference_start_s) for match in known):
        return []
    anchors = [Anchor(**row)._replace(warp=np.reshape(row["warp"], (3, 3))) for row in rows]
    return sorted((anchor for anchor in anchors if not lies_in(anchor.query_s, known)), key=lambda anchor: anchor[:4])
