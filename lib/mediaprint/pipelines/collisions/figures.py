"""From the counts of a corpus to its collision statistics, growth curve and forecast."""

import math
from dataclasses import astuple, dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from mediaprint.pipelines.collisions.counts import Buckets
from mediaprint.pipelines.collisions.intervals import Estimate, NearPairs
from mediaprint.projection.code_quality import Distances, bit_statistics

# With fewer codewords than this shared between files, their count is mostly luck, and near pairs say more.
ENOUGH_SHARED = 50
FARTHEST_EXTRAPOLATION = 6  # bits

Figures = dict[str, Any]  # some columns of a row of `collision_runs`


@dataclass(frozen=True)
class Amount:
    files: int = 0
    hours: float = 0.0
    images: int = 0
    codewords: int = 0
    same_file_pairs: int = 0  # of any two codewords, equal or not

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def cross_file_pairs(self) -> int:
        return math.comb(self.codewords, 2) - self.same_file_pairs


def bucket_sizes(totals: list[Buckets], amount: Amount) -> list[Buckets]:
    alone = amount.codewords - sum(row.size * row.buckets for row in totals)
    return [row for row in (Buckets(1, alone), *totals) if row.buckets]


def counted_figures(totals: list[Buckets], amount: Amount, bits: int) -> Figures:
    buckets = [(row.size, row.buckets) for row in bucket_sizes(totals, amount)]
    codewords, distinct = amount.codewords, sum(count for _, count in buckets)
    pairs = sum(math.comb(size, 2) * count for size, count in buckets)
    within = sum(row.within for row in totals) // 2
    return {
        "distinct_codewords": distinct,
        "mean_collisions": codewords / distinct,
        "mean_per_occurrence": 1 + 2 * pairs / codewords,
        "within_file_pairs": within,
        "between_file_pairs": pairs - within,
        "uniform_pairs": amount.cross_file_pairs / 2**bits,
        "largest_bucket": buckets[-1][0],
        "entropy_bits": sum(count * size / codewords * math.log2(codewords / size) for size, count in buckets),
    }


def bit_figures(codes: np.ndarray, bits: int) -> Figures:
    ones, correlations = bit_statistics(codes, bits)
    bias, linked = np.abs(ones - 0.5), np.abs(correlations[np.triu_indices(bits, 1)]) if bits > 1 else np.zeros(1)
    return {
        "sampled_codewords": len(codes),
        "mean_bit_bias": float(bias.mean()),
        "worst_bit_bias": float(bias.max()),
        "mean_bit_correlation": float(linked.mean()),
        "worst_bit_correlation": float(linked.max()),
        "bits_rows": [{"bit": bit, "ones": ones[bit], "correlations": correlations[bit]} for bit in range(bits)],
    }


def growth_figures(totals: list[Buckets], steps: list[Amount], bits: int) -> Figures:
    """The paper's experiment. Step 0 is the probe, and each later step adds unrelated content."""
    links, costs = (
        [sum(getattr(row, name)[step] for row in totals) for step in range(len(steps))] for name in ("links", "costs")
    )
    alone = steps[0].codewords - links[0]  # probe codewords that occur nowhere else
    means = [(alone + count) / (alone + sum(row.probed for row in totals)) for count in links]
    curve = [
        {
            **vars(added),
            "mean_collisions": means[step],
            "mean_per_occurrence": (alone + costs[step]) / steps[0].codewords,
            "uniform_collisions": means[0] + added.codewords / 2**bits,
        }
        for step, added in enumerate(accumulate(steps[1:], initial=Amount()))
        if steps[step].files
    ]
    return {"curve_rows": curve, **_slopes(means[-1] - means[0], sum(steps[1:], Amount()), bits)}


def _slopes(gain: float, added: Amount, bits: int) -> Figures:
    mostly_video = added.hours > 0 and added.images < added.codewords / 2
    per, size = ("hour", added.hours) if mostly_video else ("1000 images", (added.images or added.codewords) / 1000)
    return {"slope": gain / size, "uniform_slope": added.codewords / 2**bits / size, "slope_per": per}


class Chances(NamedTuple):
    """The chance that two codewords of different files are equal, and that they lie within the radius."""

    equal: Estimate
    near: Estimate

    @staticmethod
    def of(sample: NearPairs, radius: int, counted: Figures, shared: int, amount: Amount) -> "Chances":
        seen, pairs, distances = counted["between_file_pairs"], amount.cross_file_pairs, sample.distances
        extrapolates = shared < ENOUGH_SHARED and 0 < distances.nearest_known <= FARTHEST_EXTRAPOLATION
        equal = sample.share_of(seen, pairs, 0, distances.share_within(0) if extrapolates else seen / max(1, pairs))
        return Chances(equal, Estimate(*map(max, equal, sample.share_within(radius))) if radius else equal)


def near_figures(chances: Chances, distances: Distances, amount: Amount) -> Figures:
    candidates = chances.near.value * amount.cross_file_pairs
    return {
        "candidate_pairs": candidates,
        "candidates_per_lookup": 2 * candidates / amount.codewords,
        "collision_entropy_bits": -math.log2(chances.equal.value) if chances.equal.value else None,
        "effective_bits": distances.effective_bits,
    }


def forecast_figures(chances: Chances, counted: Figures, amount: Amount, scale: float) -> Figures:
    """For more files like these: pairs within a file grow with the files, and other pairs with their square."""
    files, codewords = scale * amount.files, scale * amount.codewords
    cross_pairs = amount.cross_file_pairs * files * max(0, files - 1) / (amount.files * (amount.files - 1))
    between, candidates = chances.equal.times(cross_pairs), chances.near.times(cross_pairs)
    return {
        "forecast_hours": scale * amount.hours,
        "forecast_images": scale * amount.images,
        "forecast_codewords": codewords,
        "forecast_mean_per_occurrence": 1 + 2 * (scale * counted["within_file_pairs"] + between.value) / codewords,
        **between.named("forecast_between_file_pairs"),
        **candidates.named("forecast_candidate_pairs"),
        **candidates.times(2 / codewords).named("forecast_candidates_per_lookup"),
    }
