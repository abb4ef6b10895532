"""The compiled loops of `voting`: a Hamming join of local codes in cells, and the count of the pairs that agree."""

import numpy as np

from mediaprint.hamming.planes import ones_in
from mediaprint.hamming.scan import compiled

CELLS = 1 << 16
MOST_HITS = 64  # that count between two pictures
_HALF_SLACK = 3  # bits by which the second half of two codes may exceed half of the radius
_MOST_VOTES = 22  # of one hit, so that two equal codes do not outvote four near ones
_TURN_COSINE, _GROWTH = 0.88, 1.45  # by which the turn and the scale of two agreeing pairs may differ
_SLACK, _SLACK_PER_DISTANCE = 0.02, 0.22  # and their positions, in sides of the reference


@compiled
def file_in_cells(cells: np.ndarray, doubts: np.ndarray, ends: np.ndarray, members: np.ndarray) -> None:
    """A counting sort of the codes into every cell that flipping their doubtful bits reaches.

    The members of cell c are then `members[ends[c] : ends[c + 1]]`.
    """
    for filling in range(2):
        for code in range(len(cells)):
            flips = np.int64(doubts[code])
            while True:
                cell = cells[code] ^ flips
                if filling:
                    members[ends[cell + 1]] = code
                ends[cell + 2 - filling] += 1
                if not flips:
                    break
                flips = (flips - 1) & doubts[code]
        for cell in range(1, len(ends) * (1 - filling)):
            ends[cell] += ends[cell - 1]


@compiled
def count_votes(
    asking: tuple, filed: tuple, stored: tuple, picture: int, radius: int, least: int, room: tuple, found: np.ndarray
) -> tuple[int, int]:
    """From the stored `picture` on, write (asker, picture, votes, the best hit's two codes) into `found`.

    Returns the next picture, which is short of the last if `found` has filled up, and the number of rows.
    """
    starts, (counts, touched, hits, _) = stored[2], room
    rows = 0
    while picture < len(starts) - 1 and rows + len(counts) <= len(found):
        for met in range(_gather_hits(asking, filed, stored, picture, radius, room)):
            asker = touched[met]
            if counts[asker] > 2:
                votes, best = _best_backed(hits[asker, : counts[asker]], asking, stored)
                found[rows, 0], found[rows, 1], found[rows, 2] = asker, picture, votes
                found[rows, 3], found[rows, 4] = hits[asker, best, 0], hits[asker, best, 1]
                rows += votes >= least
            counts[asker] = 0
        picture += 1
    return picture, rows


@compiled
def _gather_hits(asking: tuple, filed: tuple, stored: tuple, picture: int, radius: int, room: tuple) -> int:
    """Note each asker's near codes as (probe, code, votes). Returns how many askers have one."""
    asking_words, askers, _, _, say = asking
    (ends, members, halves), (words, cells, starts, _, _), (counts, touched, hits, near) = filed, stored, room
    met = 0
    for code in range(starts[picture], starts[picture + 1]):
        low, high = words[code, 0], words[code, 1]
        passed = np.uint64(0)
        for at in range(np.uint64(ends[cells[code]]), np.uint64(ends[cells[code] + 1])):  # in order, without a branch
            near[passed] = at
            passed += np.uint64(ones_in(high ^ halves[at]) <= radius // 2 + _HALF_SLACK)
        for place in range(passed):
            probe = members[near[place]]
            distance = ones_in(low ^ asking_words[probe, 0]) + ones_in(high ^ asking_words[probe, 1])
            if distance > radius:
                continue
            asker, votes = askers[probe], min(radius + 8 - distance, _MOST_VOTES) * say[probe] >> 4
            slot, touched[met] = counts[asker], asker
            met += slot == 0
            if slot > 1 and hits[asker, slot - 2, 1] == code:  # a code keeps its best two
                slot -= 1 + (hits[asker, slot - 2, 2] < hits[asker, slot - 1, 2])
                if hits[asker, slot, 2] >= votes:
                    continue
            elif slot == MOST_HITS:
                continue
            hits[asker, slot, 0], hits[asker, slot, 1], hits[asker, slot, 2] = probe, code, votes
            counts[asker] = max(counts[asker], slot + 1)
    return met


@compiled
def _best_backed(hits: np.ndarray, asking: tuple, stored: tuple) -> tuple[int, int]:
    """Each hit says how the picture was moved, turned and scaled. Find the one that the most weight agrees with."""
    targets, target_turns, sources, source_poses = asking[2], asking[3], stored[3], stored[4]
    most, best = 0, 0
    for one in range(len(hits)):
        probe, code = hits[one, 0], hits[one, 1]
        undo = source_poses[code] * target_turns[probe]
        redo = undo.conjugate() * (1 / (undo.real**2 + undo.imag**2))
        votes, last = hits[one, 2], -1
        for other in range(len(hits)):
            other_probe, other_code = hits[other, 0], hits[other, 1]
            ratio = source_poses[other_code] * target_turns[other_probe] * redo
            size = ratio.real**2 + ratio.imag**2
            if ratio.real < 0 or ratio.real**2 < _TURN_COSINE**2 * size or not _GROWTH**-2 < size < _GROWTH**2:
                continue
            apart = sources[other_code] - sources[code]
            miss = (targets[other_probe] - targets[probe]) * undo - apart
            slack = _SLACK**2 + _SLACK_PER_DISTANCE**2 * (apart.real**2 + apart.imag**2)
            is_new = other_code != code and other_code != last and other_probe != probe
            if is_new and miss.real**2 + miss.imag**2 < slack:
                votes, last = votes + hits[other, 2], other_code
        if votes > most:
            most, best = votes, one
    return most, best
