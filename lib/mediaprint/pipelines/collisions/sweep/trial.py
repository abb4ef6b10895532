"""One model on the test part of the sample: how far edited copies lie, and how near unrelated files."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from more_itertools import chunked

from mediaprint.features.contract import Vectors
from mediaprint.fingerprint import Fingerprint
from mediaprint.models.model import Model
from mediaprint.pipelines.collisions.intervals import NearPairs
from mediaprint.pipelines.collisions.kernels import nearest_distances
from mediaprint.pipelines.collisions.sweep.study import EXCERPT_S, Item
from mediaprint.verify.video.lookup import lookup_orientations

ITEMS_AT_ONCE = 64
Timed = Vectors | Fingerprint  # either gives each code's time and variant


class Trial(NamedTuple):
    model: Model
    recall: np.ndarray  # by radius
    unrelated: NearPairs
    probes: float  # codes that a picture or a segment looks up
    codes: float  # and that it stores


class Runs(NamedTuple):
    """The codes of several things, one after another."""

    codes: np.ndarray
    starts: np.ndarray

    @staticmethod
    def of(parts: Sequence[np.ndarray]) -> "Runs":
        return Runs(np.concatenate(parts), np.cumsum([0, *map(len, parts[:-1])]))


def run_trial(model: Model, items: Sequence[Item], is_video: bool) -> Trial:
    stored = _encoded(model, [item.vectors for item in items])
    matrix = lookup_distances(model, [item.vectors for item in items], stored, is_video)
    files = np.unique([item.media_id for item in items], return_inverse=True)[1]
    apart = [
        _copy_distances(model, item, codes, is_video) for item, codes in zip(items, stored, strict=True) if item.copies
    ]
    found = np.bincount(np.concatenate(apart), minlength=model.bits + 2)
    probes = [len(_probes(model, item.vectors, codes, is_video)) for item, codes in zip(items, stored, strict=True)]
    return Trial(
        model,
        found.cumsum()[:-1] / found.sum(),
        _near_pairs(matrix, files, model.bits, is_video),
        float(np.mean(probes)),
        float(np.mean(list(map(len, stored)))),
    )


def lookup_distances(model: Model, items: Sequence[Timed], stored: list[np.ndarray], is_video: bool) -> np.ndarray:
    """The least radius at which a look-up of each item meets each other. A segment looks up an excerpt of itself."""
    probes = [_probes(model, item, codes, is_video, EXCERPT_S) for item, codes in zip(items, stored, strict=True)]
    matrix = nearest_distances(*Runs.of(probes), *Runs.of(stored))
    return matrix if is_video else np.minimum(matrix, matrix.T)


def _encoded(model: Model, vectors: Sequence[Vectors]) -> list[np.ndarray]:
    parts: list[np.ndarray] = []
    for some in chunked(vectors, ITEMS_AT_ONCE):
        values, starts = Runs.of([each.values for each in some])
        parts += np.split(model.encode(values), starts[1:])
    return parts


def _probes(model: Model, item: Timed, codes: np.ndarray, is_video: bool, span_s: float = np.inf) -> np.ndarray:
    """The codes that are looked up, in each orientation, in order of time."""
    rows = _probe_rows(model, item)
    rows = rows[np.abs(item.time_s[rows] - item.time_s[rows[len(rows) // 2]]) <= span_s / 2]
    oriented = model.orientations(codes[rows])
    if is_video:
        oriented = oriented[list(lookup_orientations(model))]
    return oriented.swapaxes(0, 1).reshape(-1, model.code_bytes)


def _probe_rows(model: Model, item: Timed) -> np.ndarray:
    return np.flatnonzero((item.variant[:, None] == model.features.probe_variants).any(axis=1))


def _copy_distances(model: Model, item: Item, stored: np.ndarray, is_video: bool) -> np.ndarray:
    """The radius that finds each edited copy: for an excerpt, at half of its moments. None finds a blank one."""
    copies = [copy for copy in item.copies if len(copy.values)]
    blank = np.full(len(item.copies) - len(copies), model.bits + 1)
    if not copies:
        return blank
    coded = _encoded(model, copies)
    probes = [_probes(model, copy, codes, is_video) for copy, codes in zip(copies, coded, strict=True)]
    if is_video:
        apart = np.array([_median_moment(model, *each, stored) for each in zip(copies, probes, strict=True)])
    else:
        forward = nearest_distances(*Runs.of(probes), *Runs.of([stored]))[:, 0]
        backward = nearest_distances(*Runs.of([_probes(model, item.vectors, stored, False)]), *Runs.of(coded))[0]
        apart = np.minimum(forward, backward)
    return np.concatenate([apart, blank])


def _median_moment(model: Model, copy: Vectors, probes: np.ndarray, stored: np.ndarray) -> int:
    times = copy.time_s[_probe_rows(model, copy)]
    starts = np.unique(times, return_index=True)[1] * (len(probes) // len(times))
    apart = np.sort(nearest_distances(probes, starts, *Runs.of([stored]))[:, 0])
    return int(apart[(len(apart) - 1) // 2])


def _near_pairs(matrix: np.ndarray, files: np.ndarray, bits: int, is_video: bool) -> NearPairs:
    """Between two segments there is a look-up each way, and between two pictures one."""
    counts = np.zeros((files.max() + 1, bits + 1), np.int64)
    for side in (matrix, matrix.T) if is_video else (matrix,):
        for file, row in zip(files, side, strict=True):
            counts[file] += np.bincount(row[files != file], minlength=bits + 1)
    return NearPairs(counts)
