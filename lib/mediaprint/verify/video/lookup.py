"""Which of a video's codes to look up, and the hits between two fingerprints when there is no join to find them."""

import numpy as np

from mediaprint.fingerprint import Fingerprint
from mediaprint.hamming.distances import distances
from mediaprint.models.model import Model

_UNCHANGED_SHARE = 1 / 4  # of the radius
_BRISK_S, _SLOWEST_S = 1.0, 30.0
_REPEATS_S, _REMEMBERED = 3.0, 2048
_BLOCK = 256


def lookup_orientations(model: Model) -> tuple[int, ...]:
    """Videos are looked up plain and mirrored, where the model can mirror a code."""
    return (0,) if model.basis is None or model.basis.orientations is None else (0, 1)


def lookup_rows(model: Model, fingerprint: Fingerprint) -> np.ndarray:
    """The codes that say something new. The longer a picture stays the same, the more rarely it is looked up."""
    rows = np.flatnonzero(np.isin(fingerprint.variant, model.features.probe_variants))
    unchanged = int(model.radius * _UNCHANGED_SHARE)
    chosen = []
    recent: dict[int, tuple[int, float, float]] = {}  # per variant: a code, when it appeared, when it is due again
    for row, variant, time_s in zip(rows, fingerprint.variant[rows], fingerprint.time_s[rows], strict=True):
        code = int.from_bytes(fingerprint.codes[row].tobytes())
        held, since_s, due_s = recent.get(variant, (code, time_s, time_s))
        if (code ^ held).bit_count() > unchanged:
            held, since_s = code, time_s
        elif time_s < due_s:
            continue
        recent[variant] = held, since_s, time_s + min(max(_BRISK_S, (time_s - since_s) / 4), _SLOWEST_S)
        chosen.append(row)
    return _with_fewer_repeats(np.array(chosen, np.int64), fingerprint, unchanged)


def _with_fewer_repeats(rows: np.ndarray, fingerprint: Fingerprint, unchanged: int) -> np.ndarray:
    """Each code of a long loop would hit every turn of it. What was seen before is looked up once in a few seconds."""
    if len(rows) <= _BLOCK:
        return rows
    codes, is_new = fingerprint.codes[rows], np.ones(len(rows), bool)
    seen = codes[:_BLOCK]
    for start in range(_BLOCK, len(rows), _BLOCK):
        block = slice(start, start + _BLOCK)
        is_new[block] = distances(codes[block], seen).min(axis=1) > unchanged
        seen = np.vstack([seen, codes[block][is_new[block]]])[-_REMEMBERED:]
    is_due = np.diff(fingerprint.time_s[rows] // _REPEATS_S, prepend=-1) > 0
    return rows[is_new | is_due]


def seeds_between(model: Model, query: Fingerprint, reference: Fingerprint, nearest: int = 8) -> np.ndarray:
    """Seeds for `align`, by comparing every code: for a few pairs of files, where the join is for many."""
    backward = _hits(model, reference, query, nearest)[:, [1, 0, 2, 3, 4]]
    return np.vstack([_hits(model, query, reference, nearest), backward])


def _hits(model: Model, probe: Fingerprint, other: Fingerprint, nearest: int) -> np.ndarray:
    rows = lookup_rows(model, probe)
    oriented = model.orientations(probe.codes[rows])
    hits = [np.empty((0, 5), np.int64)]
    for orientation in lookup_orientations(model):
        for start in range(0, len(rows), _BLOCK):
            apart = distances(oriented[orientation, start : start + _BLOCK], other.codes)
            close = np.flatnonzero(apart.min(axis=1, initial=model.bits + 1) <= model.radius)
            columns = np.argsort(apart[close], axis=1, kind="stable")[:, :nearest]
            found = np.broadcast_arrays(
                rows[start + close, None], columns, orientation, apart[close[:, None], columns], 1
            )
            table = np.stack(found, axis=-1).reshape(-1, 5)
            hits.append(table[table[:, 3] <= model.radius])
    return np.vstack(hits)
