"""Compiled loops over all pairs of a sample's codes."""

from typing import NamedTuple

import numpy as np

from mediaprint.hamming.distances import as_words
from mediaprint.hamming.planes import ones_in
from mediaprint.hamming.scan import compiled

FARTHEST = np.iinfo(np.int16).max


def nearest_distances(
    left: np.ndarray, left_starts: np.ndarray, right: np.ndarray, right_starts: np.ndarray
) -> np.ndarray:
    """The least distance between each run of left codes and each run of right codes. No run is empty."""
    result = np.empty((len(left_starts), len(right_starts)), np.int16)
    left_bounds, right_bounds = (
        np.append(starts, len(codes)).astype(np.int64) for starts, codes in ((left_starts, left), (right_starts, right))
    )
    _fill_nearest(as_words(left), as_words(right).T.copy(), left_bounds, right_bounds, result)
    return result


class DistanceCounts(NamedTuple):
    by_file: np.ndarray  # per file and distance, its pairs with other files' codes
    own: np.ndarray  # per distance, the ordered pairs within a file, each code with itself too
    nearest: np.ndarray  # per code, the nearest of another file and its distance


def distance_counts(codes: np.ndarray, files: np.ndarray, bits: int) -> DistanceCounts:
    """`files` has a label for each code's file."""
    labels, numbers = np.unique(files, return_inverse=True)
    by_file, own = np.zeros((len(labels), bits + 1), np.int64), np.zeros(bits + 1, np.int64)
    counts = DistanceCounts(by_file, own, np.empty((len(codes), 2), np.int64))
    _fill_counts(as_words(codes), as_words(codes).T.copy(), numbers.astype(np.int64), *counts)
    return counts


@compiled
def _distances_from(code: np.ndarray, columns: np.ndarray, apart: np.ndarray) -> None:
    for index in range(len(apart)):
        apart[index] = 0
    for word in range(len(code)):
        mine, theirs = code[word], columns[word]
        for index in range(len(apart)):
            apart[index] += ones_in(mine ^ theirs[index])


@compiled
def _fill_nearest(
    left: np.ndarray, columns: np.ndarray, left_bounds: np.ndarray, right_bounds: np.ndarray, result: np.ndarray
) -> None:
    apart, least = np.empty(columns.shape[1], np.int16), np.empty(columns.shape[1], np.int16)
    for run in range(len(result)):
        _distances_from(left[left_bounds[run]], columns, least)
        for row in range(left_bounds[run] + 1, left_bounds[run + 1]):
            _distances_from(left[row], columns, apart)
            for index in range(len(least)):
                least[index] = min(least[index], apart[index])
        for other in range(result.shape[1]):
            best = least[right_bounds[other]]
            for index in range(right_bounds[other], right_bounds[other + 1]):
                best = min(best, least[index])
            result[run, other] = best


@compiled
def _fill_counts(
    words: np.ndarray, columns: np.ndarray, files: np.ndarray, counts: np.ndarray, own: np.ndarray, nearest: np.ndarray
) -> None:
    apart = np.empty(len(words), np.int16)
    for row in range(len(words)):
        _distances_from(words[row], columns, apart)
        file, best, least = files[row], FARTHEST, FARTHEST
        for other in range(len(words)):
            if files[other] == file:
                own[apart[other]] += 1
            else:
                counts[file, apart[other]] += 1
                if apart[other] < least:
                    best, least = other, apart[other]
        nearest[row, 0], nearest[row, 1] = best, least
