"""Deciding how two candidate contents are related. This runs in the decoding process, which imports no Spark."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from mediaprint.engine.isolation import extend_time_limit
from mediaprint.errors import StoreError, UnreadableMedia
from mediaprint.fingerprint import Fingerprint, Match
from mediaprint.lake.fingerprint_rows import from_row
from mediaprint.models.model import Model
from mediaprint.pipelines.index.reading import SLOWEST_DECODING, identified, opened
from mediaprint.pipelines.settings import TIMEOUT_S
from mediaprint.sources.content import Content

Row = dict[str, Any]
# A video with less of it aligned than this is not read again to see whether the other one holds all of it.
NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Comparer:
    """From a row with `query`, `reference` and `seeds` to `relation`, `matches` and what each holds of the other."""

    model: Model
    for_dedup: bool  # which asks about each direction, and whether an edited video could go without losing sound

    def __call__(self, pair: Row) -> Row:
        try:
            return self._compare(pair)
        except ImportError:
            raise
        except Exception as error:  # one odd pair must not fail a run, nor pass for compared
            return {"settled": False, "trouble": f"{type(error).__name__}: {error}"}

    def _compare(self, pair: Row) -> Row:
        query, reference = from_row(pair["query"]), from_row(pair["reference"])
        kinds = {query.info.kind, reference.info.kind}
        extend_time_limit(TIMEOUT_S + SLOWEST_DECODING * sum(side.info.duration_s or 0 for side in (query, reference)))
        matches = [] if self.for_dedup and len(kinds) > 1 else self._matches(query, reference, pair["seeds"])
        result: Row = {"settled": True}
        if not matches:
            return result
        result |= {"relation": "edited", "matches": list(map(asdict, matches)), **_coverages(query, reference, matches)}
        if len(kinds) == 1 and pair["query"]["status"] == pair["reference"]["status"] == "ok":
            try:
                with suppress(UnreadableMedia):  # doubt keeps the file
                    result |= (
                        self._stills(pair, query, reference)
                        if "image" in kinds
                        else self._videos(pair, result, matches)
                    )
            except StoreError as error:
                result |= {"settled": False, "trouble": f"one of them {error}"}
        return result

    def _matches(self, query: Fingerprint, reference: Fingerprint, seeds: list[list[int]]) -> list[Match]:
        if query.info.kind == reference.info.kind == "image":
            from mediaprint.verify.stills.pictures import compare_stills

            return list(filter(None, [compare_stills(self.model, query, reference)]))
        from mediaprint.verify.video.alignment import align

        return align(self.model, query, reference, np.array(seeds, np.int64).reshape(-1, 5))

    def _stills(self, pair: Row, query: Fingerprint, reference: Fingerprint) -> Row:
        from mediaprint.verify.same.stills import same_still

        is_same = False
        if np.bitwise_count(query.codes[0] ^ reference.codes[0]).sum() <= self.model.radius:
            with _original(pair["query"]) as first, _original(pair["reference"]) as second:
                is_same = same_still(first, second)
        return {"relation": "same" if is_same else "edited", "query_in_reference": True, "reference_in_query": True}

    def _videos(self, pair: Row, found: Row, matches: list[Match]) -> Row:
        from mediaprint.verify.same.videos import covers, keeps_sound
        from mediaprint.verify.video.alignment import swapped

        directions = {
            "query_in_reference": ("reference", "query", matches),
            "reference_in_query": ("query", "reference", list(map(swapped, matches))),
        }
        asked = {name: how for name, how in directions.items() if found[f"{how[1]}_coverage"] >= NEARLY_ALL}
        if not self.for_dedup and len(asked) < len(directions):
            return {}
        for relation, test in (("same", covers), ("edited", keeps_sound))[: 1 + self.for_dedup]:
            answers = {}
            for name, (keeper, copy, stretches) in asked.items():
                with _original(pair[keeper]) as whole, _original(pair[copy]) as part:
                    answers[name] = test(whole, part, stretches)
            if any(answers.values()):
                return {"relation": relation, **answers}
        return {}


@contextmanager
def _original(side: Mapping[str, Any]) -> Iterator[Any]:
    """The source, if it still holds the content that was indexed."""
    try:
        with identified(Content(side["location"])) as (file, media_id):
            if media_id != side["media_id"]:
                raise StoreError("changed since it was indexed")
            with opened(file) as media:
                yield media
    except UnreadableMedia as error:
        if error.status in ("empty", "not_media"):
            raise StoreError("changed since it was indexed") from None
        raise


def _coverages(query: Fingerprint, reference: Fingerprint, matches: list[Match]) -> Row:
    if query.info.kind == reference.info.kind == "image":
        return {}
    from mediaprint.verify.video.alignment import coverage

    sides = zip(("query", "reference"), (query, reference), coverage(matches, query, reference), strict=True)
    return {f"{role}_coverage": share for role, side, share in sides if side.info.kind == "video"}
