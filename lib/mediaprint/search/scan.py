"""The compiled loops of the Hamming kernel. They allocate nothing, which keeps their compilation short.

A tile is `LANES` codes. Its table has a plane for every value of every group of the sieve, marking the codes whose
group is close to that value. A code from the other side then costs one look-up per group for the whole tile.
"""

import numpy as np
from numba import njit

from mediaprint.search.planes import PLANE_WORDS, count_ones, lanes_reaching, lowest_one, merge_plane
from mediaprint.search.sieve import LANES

compiled = njit(cache=True, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
_ONE = np.uint64(1)


@compiled
def locate_planes(words: np.ndarray, edges: np.ndarray, width: int, places: np.ndarray) -> None:
    """For each code and group, where the plane of that group's value starts in a table."""
    last = words.shape[1] - 1
    for group in range(len(edges) - 1):
        low, shift = min(edges[group] >> 6, last), np.uint64(edges[group] & 63)
        high, mask = min(low + 1, last), np.uint64((1 << (edges[group + 1] - edges[group])) - 1)
        for row in range(np.uint64(len(words))):
            value = (words[row, low] >> shift | words[row, high] << _ONE << (np.uint64(63) - shift)) & mask
            places[row, group] = ((group << width) + np.int64(value)) * PLANE_WORDS


@compiled
def fill_table(places: np.ndarray, width: int, step: int, table: np.ndarray, spare: np.ndarray) -> None:
    for word in range(len(table)):
        table[word] = 0
    for lane in range(len(places)):
        for group in range(places.shape[1]):
            table[np.uint64(places[lane, group] + (lane >> 6))] |= _ONE << np.uint64(lane & 63)
    for _ in range(step - 1):  # each pass widens "close" by one bit
        for word in range(len(table)):
            spare[word] = table[word]
        for bit in range(width):
            for plane in range(0, len(table), PLANE_WORDS):
                merge_plane(table, plane, spare, plane ^ (PLANE_WORDS << bit))


@compiled
def scan_tile(
    table: np.ndarray,
    tile_words: np.ndarray,
    tile_limits: np.ndarray,
    words: np.ndarray,
    limits: np.ndarray,
    places: np.ndarray,
    needed: int,
    row: int,
    lanes: np.ndarray,
    hits: np.ndarray,
) -> tuple[int, int]:
    """Write (row, lane, distance) for pairs within both codes' limits, from `row` on, until `hits` is nearly full.

    Returns the next row to scan and the number of hits.
    """
    found, groups = 0, places.shape[1]
    while row < len(words) and found + LANES <= hits.shape[1]:
        if lanes_reaching(table, places, row * groups, groups, needed, lanes):
            for part in range(PLANE_WORDS):
                survivors = lanes[part]
                while survivors:
                    lane = part * 64 + lowest_one(survivors)
                    survivors &= survivors - _ONE
                    if lane >= len(tile_words):
                        break
                    distance = 0
                    for word in range(words.shape[1]):
                        distance += count_ones(words[np.uint64(row), word] ^ tile_words[np.uint64(lane), word])
                    if distance <= limits[row] and distance <= tile_limits[lane]:
                        hits[0, found], hits[1, found], hits[2, found] = row, lane, distance
                        found += 1
        row += 1
    return row, found


@compiled
def highest_columns(scores: np.ndarray, offsets: np.ndarray, best: np.ndarray, columns: np.ndarray) -> None:
    """For each row of `scores - offsets`, its highest columns in order. Ties go to the lower column."""
    last = len(best) - 1
    for row in range(len(scores)):
        for place in range(len(best)):
            best[place] = -np.inf
        floor = best[last]
        for column in range(scores.shape[1]):
            score = scores[row, column] - offsets[column]
            if score > floor:
                place = last
                while place and best[place - 1] < score:
                    best[place], columns[row, place] = best[place - 1], columns[row, place - 1]
                    place -= 1
                best[place], columns[row, place] = score, column
                floor = best[last]
