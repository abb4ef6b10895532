"""From the counts of a corpus to its collision statistics, growth curve and forecast."""

import math
from collections import Counter
from dataclasses import astuple, dataclass
from itertools import accumulate

import numpy as np

from mediaprint.engine.rows import Row
from mediaprint.errors import MediaprintError
from mediaprint.projection.code_quality import Distances, bit_statistics

# With fewer codewords than this shared between files, their count is mostly luck, and near pairs say more.
ENOUGH_SHARED = 50
FARTHEST_EXTRAPOLATION = 6  # bits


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


def bucket_sizes(totals: list[Row], amount: Amount) -> list[Row]:
    alone = amount.codewords - sum(row["size"] * row["buckets"] for row in totals)
    return [row for row in ({"size": 1, "buckets": alone}, *totals) if row["buckets"]]


def counted_figures(totals: list[Row], amount: Amount, bits: int) -> Row:
    buckets = [(row["size"], row["buckets"]) for row in bucket_sizes(totals, amount)]
    codewords, distinct = amount.codewords, sum(count for _, count in buckets)
    pairs = sum(math.comb(size, 2) * count for size, count in buckets)
    within = sum(row["within"] for row in totals) // 2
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


def bit_figures(codes: np.ndarray, bits: int) -> Row:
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


def growth_figures(totals: list[Row], steps: list[Amount], bits: int) -> Row:
    """The paper's experiment. Step 0 is the probe, and each later step adds unrelated content."""
    sums = sum(map(Counter, totals), Counter[str]())
    alone = steps[0].codewords - sums["links_0"]  # probe codewords that occur nowhere else
    means = [(alone + sums[f"links_{step}"]) / (alone + sums["probed"]) for step in range(len(steps))]
    curve = [
        {
            **vars(added),
            "mean_collisions": means[step],
            "mean_per_occurrence": (alone + sums[f"cost_{step}"]) / steps[0].codewords,
            "uniform_collisions": means[0] + added.codewords / 2**bits,
        }
        for step, added in enumerate(accumulate(steps[1:], initial=Amount()))
        if steps[step].files
    ]
    return {"curve_rows": curve, **_slopes(means[-1] - means[0], sum(steps[1:], Amount()), bits)}


def _slopes(gain: float, added: Amount, bits: int) -> Row:
    mostly_video = added.hours > 0 and added.images < added.codewords / 2
    per, size = ("hour", added.hours) if mostly_video else ("1000 images", (added.images or added.codewords) / 1000)
    return {"slope": gain / size, "uniform_slope": added.codewords / 2**bits / size, "slope_per": per}


@dataclass(frozen=True)
class Chances:
    """The chance that two codewords of different files are equal, and that they lie within the radius."""

    equal: float
    near: float

    @staticmethod
    def of(distances: Distances, radius: int, counted: Row, shared: int, amount: Amount) -> "Chances":
        seen = counted["between_file_pairs"] / max(1, amount.cross_file_pairs)
        extrapolates = shared < ENOUGH_SHARED and 0 < distances.nearest_known <= FARTHEST_EXTRAPOLATION
        equal = distances.share_within(0) if extrapolates else seen
        return Chances(equal, max(equal, distances.share_within(radius)) if radius else equal)


def near_figures(chances: Chances, distances: Distances, amount: Amount) -> Row:
    candidates = chances.near * amount.cross_file_pairs
    return {
        "candidate_pairs": candidates,
        "candidates_per_lookup": 2 * candidates / amount.codewords,
        "collision_entropy_bits": -math.log2(chances.equal) if chances.equal else None,
        "effective_bits": distances.effective_bits,
    }


def forecast_scale(amount: Amount, hours: float | None, images: float | None) -> float | None:
    """How many times today's corpus the named size is."""
    wanted, have, unit = (hours, amount.hours, "video") if hours else (images, amount.images, "images")
    if not wanted:
        return None
    if not have or amount.files < 2:
        raise MediaprintError(f"That forecast needs codewords of at least two files, and some of them from {unit}.")
    return wanted / have


def forecast_figures(chances: Chances, counted: Row, amount: Amount, scale: float) -> Row:
    """For more files like these: pairs within a file grow with the files, and other pairs with their square."""
    files, codewords = scale * amount.files, scale * amount.codewords
    cross_pairs = amount.cross_file_pairs * files * max(0, files - 1) / (amount.files * (amount.files - 1))
    between, candidates = chances.equal * cross_pairs, chances.near * cross_pairs
    return {
        "forecast_hours": scale * amount.hours,
        "forecast_images": scale * amount.images,
        "forecast_codewords": codewords,
        "forecast_mean_per_occurrence": 1 + 2 * (scale * counted["within_file_pairs"] + between) / codewords,
        "forecast_between_file_pairs": between,
        "forecast_candidate_pairs": candidates,
        "forecast_candidates_per_lookup": 2 * candidates / codewords,
    }
