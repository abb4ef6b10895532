"""Copies in a sample that no `dedup` has found yet. They would pass for collisions, and a few swamp a forecast."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from mediaprint.fingerprint import Fingerprint
from mediaprint.models.model import Model
from mediaprint.pipelines.evaluate.pairs import verdict

Key = TypeVar("Key", bound=Hashable)
# Pairs are verified nearest first, until this many in a row are refused.
PATIENCE = {"image": 100, "video": 10}


def copies_among(judge: Model, prints: Mapping[Key, Fingerprint], nearest_first: Iterable[tuple[Key, Key]]) -> set[Key]:
    """The second of each pair that verification accepts, so one of every set of copies remains."""
    copies: set[Key] = set()
    refused = 0
    for first, second in nearest_first:
        if first in copies or second in copies or prints[first].info.kind != prints[second].info.kind:
            continue
        if (match := verdict(judge, prints[second], prints[first])) and match.verified:
            copies.add(second)
            refused = 0
        elif (refused := refused + 1) >= PATIENCE[prints[first].info.kind]:
            break
    return copies
