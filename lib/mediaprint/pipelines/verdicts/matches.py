"""One query's matches as the verdicts leave them."""

from collections.abc import Mapping, Sequence
from typing import Any

from mediaprint.pipelines.verdicts.rulings import Box, Part, Rulings, Shared

MATCH_SIDES, PAIR_SIDES = ("query", "reference"), ("left", "right")


def shared_in(row: Mapping[str, Any], sides: tuple[str, str]) -> Shared:
    """From a row of `matches` or of `pairs`."""
    one, other = (
        Part(row[f"{side}_media_id"], row.get(f"{side}_start_s"), row.get(f"{side}_end_s"), region_of(row, side))
        for side in sides
    )
    return Shared(one, other, row["relation"], (row.get("speed") or 1) < 0)


def region_of(row: Mapping[str, Any], side: str) -> Box | None:
    region = row.get(f"{side}_region")
    if isinstance(region, Mapping):
        return region["left"], region["top"], region["right"], region["bottom"]
    return region and tuple(region)


def rejected(rows: Sequence[Mapping[str, Any]], rulings: Rulings) -> list[bool]:
    """For each match. The query's match with an ignored content says which part of it is to match nothing else."""
    shared = [shared_in(row, MATCH_SIDES) for row in rows]
    spread = rulings.spreading(shared)

    def is_rejected(pair: Shared) -> bool:
        ids = pair.one.media_id, pair.other.media_id
        if rulings.on_pair(*ids):
            return rulings.are_distinct(*ids)
        return spread.ignores(pair.one) or spread.ignores(pair.other)

    return list(map(is_rejected, shared))
