"""The distances between different files of a sample, with the copies that it already holds set aside."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mediaprint.fingerprint import Fingerprint, Match
from mediaprint.models.model import Model
from mediaprint.pipelines.evaluate.pairs import References, verdict

# Pairs are verified nearest first, until this many in a row are refused or the budget is spent.
REFUSALS = {"image": 200, "video": 20}
VERIFIED_PER_FILE = 20


class Pair(NamedTuple):
    family: str  # "existing" if verification shows the files to be copies, and otherwise "unrelated"
    distance: int
    matched: bool = False


def unrelated_counts(model: Model, files: list[Fingerprint]) -> Counter[Pair]:
    references = References(files)
    matrix = np.stack([references.distances_from(model, file) for file in files])
    if files[0].info.kind == "image":
        matrix = np.minimum(matrix, matrix.T)
    left, right = np.triu_indices(len(files), 1)
    apart = matrix[left, right]
    counts = Counter({Pair("unrelated", distance): int(pairs) for distance, pairs in enumerate(np.bincount(apart))})
    nearest = np.argsort(apart, kind="stable")[: VERIFIED_PER_FILE * len(files)]
    pairs = ((int(apart[pair]), files[left[pair]], files[right[pair]]) for pair in nearest)
    for distance, match in _accepted(model, pairs, REFUSALS[files[0].info.kind]):
        counts[Pair("unrelated", distance)] -= 1
        counts[Pair("existing" if match.verified else "unrelated", distance, True)] += 1
    return +counts


def _accepted(
    model: Model, pairs: Iterator[tuple[int, Fingerprint, Fingerprint]], patience: int
) -> Iterator[tuple[int, Match]]:
    refused = 0
    for distance, query, reference in pairs:
        if match := verdict(model, query, reference):
            refused = 0
            yield distance, match
        elif (refused := refused + 1) >= patience:
            return
