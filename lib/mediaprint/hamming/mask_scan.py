"""The pairs within a radius that agree under a mask, found by sorting the codes into slots once for each mask."""

from collections.abc import Iterator

import numpy as np

from mediaprint.hamming.distances import as_words
from mediaprint.hamming.kernel import BATCH, Hits, PairFilter, batched, near_pairs
from mediaprint.hamming.masks import agree, masked_cost
from mediaprint.hamming.planes import PLANE_WORDS, bits_between
from mediaprint.hamming.scan import compiled

_CACHED_CODES = 1 << 15
_MIX = np.uint64(0x9E3779B97F4A7C15)


def masked_pairs(
    left: np.ndarray,
    right: np.ndarray | None,
    radius: int,
    masks: np.ndarray,
    nearest: int | None = None,
    keep: PairFilter | None = None,
) -> Iterator[Hits]:
    """As `near_pairs`, of those that `agree`. Where most codes share a slot, as in a crowd, that kernel finds them."""
    other = left if right is None else right
    if not len(masks) or not _slots_pay(left, right, masks):

        def counts(left_rows: np.ndarray, right_rows: np.ndarray) -> np.ndarray:
            agreeing = agree(left[left_rows], other[right_rows], masks)
            return agreeing & keep(left_rows, right_rows) if keep else agreeing

        yield from near_pairs(left, right, radius, nearest, counts if len(masks) else keep)
        return
    batches = batched(_hits(left, right, radius, masks))
    if keep:
        batches = (hits.where(keep(hits.left, hits.right)) for hits in batches)
    yield from batches if nearest is None else _nearest(batches, nearest)


def within_radius(codes: np.ndarray, few: np.ndarray, radius: int, masks: np.ndarray) -> np.ndarray:
    """Which codes a join with the `few` could find, in whatever cells."""
    near = np.zeros(len(codes), bool)
    for hits in masked_pairs(codes, few, radius, masks, nearest=1):
        near[hits.left] = True
    return near


def _slots_pay(left: np.ndarray, right: np.ndarray | None, masks: np.ndarray) -> bool:
    """Judged by the first mask, on a sample."""
    other, half = (left, 0.5) if right is None else (right, 1)
    if not len(left) or not len(other):
        return False
    samples = left[:: 2 + len(left) // 4096], other[1 :: 2 + len(other) // 4096]  # never one row twice
    mask, bits = as_words(masks[:1], PLANE_WORDS)[0], _slot_bits(masks, 1 << 16)
    loads = [np.bincount(_slots(as_words(one, PLANE_WORDS), mask, bits), minlength=1 << bits) for one in samples]
    pairs, turns = half * len(left) * len(other), half * (len(left) + len(other))
    return (
        masked_cost(len(masks), turns, pairs, float(loads[0] @ loads[1]) / max(1, len(samples[0]) * len(samples[1])))
        < pairs
    )


def _slot_bits(masks: np.ndarray, rows: int) -> int:
    return max(1, min(int(np.bitwise_count(masks[0]).sum()) + 2, rows.bit_length() + 1))


class _Slotted:
    """One side's codes, in the order of their slots under the latest mask, or else as they came."""

    def __init__(self, codes: np.ndarray, bits: int, sorts: bool) -> None:
        self.given, self.bits, self.sorts = as_words(codes, PLANE_WORDS), bits, sorts
        self.words = np.empty_like(self.given) if sorts else self.given
        self.rows, self.starts = np.arange(len(codes), dtype=np.int32), np.empty((1 << bits) + 2, np.int32)

    def arrange(self, mask: np.ndarray) -> None:
        if self.sorts:
            _sort(self.given, _slots(self.given, mask, self.bits), self.starts, self.words, self.rows)


def _hits(left: np.ndarray, right: np.ndarray | None, radius: int, masks: np.ndarray) -> Iterator[Hits]:
    """The larger side streams past the smaller. It is sorted too if the smaller one does not fit the cache."""
    swapped = right is not None and len(right) > len(left)
    long, short = (left, left) if right is None else (right, left) if swapped else (left, right)
    bits, words = _slot_bits(masks, len(short)), as_words(masks, PLANE_WORDS)
    held, found = _Slotted(short, bits, True), np.empty((3, BATCH + len(short)), np.int32)
    asking = held if right is None else _Slotted(long, bits, len(short) > _CACHED_CODES)
    for number, mask in enumerate(words):
        for side in {held, asking}:
            side.arrange(mask)
        slots, row = _slots(asking.words, mask, bits), 0
        while row < len(slots):
            row, count = _scan(
                asking.words, slots, row, right is None, held.words, held.starts, radius, words, number, found
            )
            first, second = asking.rows[found[0, :count]].astype(np.int64), held.rows[found[1, :count]].astype(np.int64)
            if right is None:
                first, second = np.minimum(first, second), np.maximum(first, second)
            yield Hits(*((second, first) if swapped else (first, second)), found[2, :count].astype(np.int64))


def _nearest(batches: Iterator[Hits], nearest: int) -> Iterator[Hits]:
    held: list[Hits] = []
    for hits in batches:
        held.append(hits)
        if sum(len(one.left) for one in held[1:]) > max(4 * BATCH, len(held[0].left)):
            held = [_best(held, nearest)]
    if held:
        yield _best(held, nearest)


def _best(held: list[Hits], nearest: int) -> Hits:
    hits = Hits(*map(np.concatenate, zip(*held, strict=True)))
    if np.bincount(hits.left).max(initial=0) <= nearest:
        return hits
    hits = hits.where(np.lexsort((hits.right, hits.distance, hits.left)))
    return hits.where(np.arange(len(hits.left)) - np.searchsorted(hits.left, hits.left) < nearest)


@compiled
def _slots(words: np.ndarray, mask: np.ndarray, bits: int) -> np.ndarray:
    slots, shift = np.empty(len(words), np.uint32), np.uint64(64 - bits)
    for row in range(len(words)):
        mixed = np.uint64(0)
        for at in range(0, words.shape[1], PLANE_WORDS):
            first = (words[row, at] & mask[at]) ^ (words[row, at + 1] & mask[at + 1]) * _MIX
            second = (words[row, at + 2] & mask[at + 2]) ^ (words[row, at + 3] & mask[at + 3]) * _MIX
            mixed = mixed * _MIX + first + (second >> np.uint64(29) | second << np.uint64(35))
        slots[row] = (mixed ^ mixed >> np.uint64(32)) * _MIX >> shift
    return slots


@compiled
def _sort(words: np.ndarray, slots: np.ndarray, starts: np.ndarray, ordered: np.ndarray, rows: np.ndarray) -> None:
    """A counting sort, after which slot s holds the places from `starts[s]` to `starts[s + 1]`."""
    starts[:] = 0
    for slot in slots:
        starts[slot + np.uint32(2)] += 1
    total = np.int32(0)
    for at in range(len(starts)):
        total += starts[at]
        starts[at] = total
    for row in range(len(slots)):
        after = slots[row] + np.uint32(1)
        rows[np.uint32(starts[after])] = row
        starts[after] += 1
    for place in range(len(rows)):
        source = np.uint32(rows[place])
        for first in range(0, words.shape[1], PLANE_WORDS):
            for word in range(PLANE_WORDS):
                ordered[place, np.uint64(first + word)] = words[source, np.uint64(first + word)]


@compiled
def _scan(
    words: np.ndarray,
    slots: np.ndarray,
    row: int,
    triangle: bool,
    ordered: np.ndarray,
    starts: np.ndarray,
    radius: int,
    masks: np.ndarray,
    number: int,
    found: np.ndarray,
) -> tuple[int, int]:
    """From `row` on, until `found` is full: the near pairs for which this mask is the first that they agree under."""
    count = 0
    while row < len(words) and count < BATCH:
        slot = slots[np.uint64(row)]
        for place in range(row + 1 if triangle else starts[slot], starts[slot + np.uint32(1)]):
            distance = bits_between(words, row, ordered, place)
            if distance <= radius and _first_agreement(words, row, ordered, place, masks, number) == number:
                found[0, count], found[1, count], found[2, count] = row, place, distance
                count += 1
        row += 1
    return row, count


@compiled
def _first_agreement(words: np.ndarray, row: int, others: np.ndarray, place: int, masks: np.ndarray, last: int) -> int:
    for number in range(last + 1):
        differing = np.uint64(0)
        for word in range(words.shape[1]):
            differing |= (words[row, word] ^ others[place, word]) & masks[number, word]
        if not differing:
            return number
    return -1
