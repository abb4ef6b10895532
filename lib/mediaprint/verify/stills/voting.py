"""Which stored pictures share a part with each query, going by their local codes.

A code's first 16 bits are its cell. The queries' codes are filed in their own cells and in those that their least
certain bits lead to, and stored pictures stream past. Votes depend on the two pictures alone, not on the lake.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mediaprint.models.local_codes import LocalCodes, positions_and_poses
from mediaprint.models.model import Model
from mediaprint.verify.stills.thresholds import THRESHOLDS

_SPARE_ROWS = 1 << 16


class Stored(NamedTuple):
    """The local codes of many pictures, end to end."""

    codes: np.ndarray
    places: np.ndarray
    starts: np.ndarray  # of each picture's rows, and then their end
    aspects: np.ndarray

    @staticmethod
    def of(pictures: Sequence[LocalCodes]) -> Stored:
        codes, places = (np.concatenate([getattr(one, name) for one in pictures]) for name in ("codes", "places"))
        return Stored(codes, places, np.cumsum([0, *map(len, pictures)]), np.array([one.aspect for one in pictures]))

    def geometry(self) -> tuple[np.ndarray, np.ndarray]:
        return positions_and_poses(self.places, np.repeat(self.aspects, np.diff(self.starts)))


class Votes(NamedTuple):
    """One row per pair of pictures, and per mirror if both ways get votes."""

    query: np.ndarray
    reference: np.ndarray
    votes: np.ndarray
    placing: np.ndarray  # where and how large the reference lies in the query; those that share a template share it


class Ballot:
    """Holds about 250 kB for each query, whose codes must be fresh: stored ones have lost their `doubts`."""

    def __init__(self, model: Model, queries: Sequence[LocalCodes]) -> None:
        from mediaprint.verify.stills import vote_kernel

        both_ways = [way for query in queries for way in (query, query.mirrored(model))]
        asking, doubts = Stored.of(both_ways), np.concatenate([way.doubts for way in both_ways])
        positions, poses = asking.geometry()
        askers = np.repeat(np.arange(len(both_ways), dtype=np.uint32), np.diff(asking.starts))
        say = np.rint(4 + 12 * np.concatenate([way.rarity for way in both_ways])).astype(np.uint8)  # in sixteenths
        self._asking = _words(asking.codes), askers, positions, 1 / poses, say
        ends = np.zeros(vote_kernel.CELLS + 2, np.int64)
        members = np.empty(int((1 << np.bitwise_count(doubts).astype(int)).sum()), np.uint32)
        vote_kernel.file_in_cells(_cells(asking.codes), doubts.astype(np.int64), ends, members)
        self._filed = ends, members, _words(asking.codes)[:, 1].copy().take(members)
        self._ways = len(both_ways)

    def votes(self, references: Stored) -> Votes:
        from mediaprint.verify.stills import vote_kernel

        starts = references.starts.astype(np.int64)
        stored = _words(references.codes), _cells(references.codes), starts, *references.geometry()
        counts, touched = np.zeros(self._ways, np.int32), np.zeros(self._ways + 1, np.uint32)
        hits = np.empty((self._ways, vote_kernel.MOST_HITS, 3), np.int32)
        room = counts, touched, hits, np.empty(len(self._asking[0]) + 1, np.uint32)
        limits = THRESHOLDS.voting_radius, THRESHOLDS.least_votes
        parts, picture = [np.empty((0, 5), np.int64)], 0
        while picture < len(starts) - 1:
            found = np.empty((self._ways + _SPARE_ROWS, 5), np.int64)
            picture, rows = vote_kernel.count_votes(self._asking, self._filed, stored, picture, *limits, room, found)
            parts.append(found[:rows])
        asker, reference, votes, probe, code = np.concatenate(parts).T
        change = 1 / (self._asking[3][probe] * stored[4][code])
        middle = self._asking[2][probe] + change * (0.5 + 0.5j - stored[3][code])
        return Votes(asker // 2, reference, votes, 2 * _placing(change, middle) + asker % 2)


def shortlist(query: np.ndarray, placing: np.ndarray, votes: np.ndarray, most: int) -> np.ndarray:
    """The rows of each query's `most` promising candidates, best first. Ties go to the earlier row.

    Votes count for less the more candidates have more in the same placing, so that a thousand pictures with the query's
    logo or app chrome leave room for the one that is shown in it. Shortlisting shortlists gives the same rows.
    """
    order = np.lexsort((-votes, placing, query))
    worth = np.empty(len(votes))
    worth[order] = votes[order] / np.sqrt(1 + _turns(query[order] * 2**20 + placing[order]))
    order = np.lexsort((-worth, query))
    return order[_turns(query[order]) < most]


def _turns(ascending: np.ndarray) -> np.ndarray:
    return np.arange(len(ascending)) - np.searchsorted(ascending, ascending)


def _placing(change: np.ndarray, middle: np.ndarray) -> np.ndarray:
    steps = [
        1.5 * np.log2(np.abs(change)),
        np.angle(change) * 8 / math.tau,
        3 * middle.real - 1.5,
        3 * middle.imag - 1.5,
    ]
    return (np.rint(steps).astype(np.int64) % 8).T @ 8 ** np.arange(4)


def _words(codes: np.ndarray) -> np.ndarray:
    return np.require(codes, requirements=("C", "W", "A")).view(np.uint64)


def _cells(codes: np.ndarray) -> np.ndarray:
    return codes[:, 0].astype(np.int64) << 8 | codes[:, 1]
