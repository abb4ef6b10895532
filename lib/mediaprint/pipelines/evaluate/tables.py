"""One model's result tables, from its counts of pairs per edit and distance."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mediaprint.models.model import Model
from mediaprint.pipelines.evaluate.radius import radius_at_precision, recommended_radius

Figures = dict[str, Any]  # by the column names of lake/tables/evaluation.py
FAMILIES = ("paper", "everyday")  # which a whole picture's code should withstand; `partial` edits are counted apart
PAPER_THRESHOLDS = (5, 10, 25, 30, 35, 40, 45, 50)  # the rows of its Table 2


@dataclass
class Scores:
    model: Model
    counts: pd.DataFrame  # family, edit, step, distance, matched, pairs. A copy without a code has no distance.
    files: int
    precision: float
    corpus_size: int

    def summary(self) -> Figures:
        unrelated, radius = self._of("unrelated"), self.model.radius
        recommended, extrapolated = recommended_radius(self._histogram(unrelated).cumsum(), self.corpus_size)
        return {
            "bits": self.model.bits,
            "radius": radius,
            "recall": _at(self._recall, radius),
            "verified_recall": _mean([_matched(rows) for _, rows in self._edits]),
            "partial_recall": _mean([_matched(rows) for _, rows in self._partial_edits]),
            "unrelated_pairs": int(unrelated.pairs.sum()),
            "false_rate": _at(self._false_rate, radius),
            "unverified_false_pairs": int(unrelated.pairs[unrelated.matched].sum()),
            "existing_copies": int(self._of("existing").pairs.sum()),
            "precision": self.precision,
            "precision_radius": self._precision_radius,
            "recall_at_precision": self._at_precision(self._recall),
            "corpus_size": self.corpus_size,
            "recommended_radius": recommended,
            "extrapolated": extrapolated,
            "recall_at_recommended": _at(self._recall, recommended),
        }

    def edits(self) -> Iterator[Figures]:
        """The paper's Table 1 and Figure 3, with recall."""
        for (family, edit), rows in self._edits + self._partial_edits:
            found, mean, steps = rows.distance.dropna(), _mean_distance(rows), list(rows.groupby("step"))
            yield {
                "family": family,
                "edit": edit,
                "pairs": int(rows.pairs.sum()),
                "max_distance": int(found.max()) if len(found) else None,
                "min_distance": int(found.min()) if len(found) else None,
                "mean_distance": mean,
                "bit_error_rate": mean and mean / self.model.bits,
                "recall": _at(self._share_within(rows), self.model.radius),
                "verified_recall": _matched(rows),
                "recall_at_precision": self._at_precision(self._share_within(rows)),
                "false_rate": _at(self._false_rate, self.model.radius),
                "steps": [step for step, _ in steps] or None,
                "step_distances": [_mean_distance(at_step) for _, at_step in steps] or None,
            }

    def thresholds(self) -> Iterator[Figures]:
        """The paper's Table 2 at every threshold, and the histograms of its Figure 4."""
        paper, everyday = (self._share_within(self._of(family)) for family in FAMILIES)
        edited, unrelated = self._histogram(self._of(*FAMILIES)), self._histogram(self._of("unrelated"))
        discrimination = None if self._false_rate is None else 1 - self._false_rate
        for threshold in range(self.model.bits + 1):
            yield {
                "threshold": threshold,
                "robustness": _at(paper, threshold),
                "everyday_recall": _at(everyday, threshold),
                "recall": _at(self._recall, threshold),
                "discrimination": _at(discrimination, threshold),
                "edited_pairs": int(edited[threshold]),
                "unrelated_pairs": int(unrelated[threshold]),
            }

    @cached_property
    def _edits(self) -> list[tuple[Any, pd.DataFrame]]:
        return list(self._of(*FAMILIES).groupby(["family", "edit"]))

    @cached_property
    def _partial_edits(self) -> list[tuple[Any, pd.DataFrame]]:
        return list(self._of("partial").groupby(["family", "edit"]))

    @cached_property
    def _recall(self) -> np.ndarray | None:
        """By radius. Each edit counts alike, however many steps it has."""
        return _mean([self._share_within(rows) for _, rows in self._edits])

    @cached_property
    def _false_rate(self) -> np.ndarray | None:
        return self._share_within(self._of("unrelated"))

    @cached_property
    def _precision_radius(self) -> int | None:
        if self._recall is None or self._false_rate is None:
            return None
        return radius_at_precision(self._recall, self._false_rate, self.files, self.precision)

    def _at_precision(self, shares: np.ndarray | None) -> float | None:
        if shares is None or self._false_rate is None:
            return None
        return _at(shares, self._precision_radius) or 0.0

    def _of(self, *families: str) -> pd.DataFrame:
        return self.counts[self.counts.family.isin(families)]

    def _histogram(self, rows: pd.DataFrame) -> np.ndarray:
        found = rows.dropna(subset="distance")
        return np.bincount(found.distance.astype(int), found.pairs, self.model.bits + 1)

    def _share_within(self, rows: pd.DataFrame) -> np.ndarray | None:
        return self._histogram(rows).cumsum() / rows.pairs.sum() if len(rows) else None


def _at(shares: np.ndarray | None, radius: int | None) -> float | None:
    return None if shares is None or radius is None else float(shares[radius])


def _mean(values: list[Any]) -> Any:
    return np.mean(values, axis=0) if values else None


def _matched(rows: pd.DataFrame) -> float:
    return float(np.average(rows.matched, weights=rows.pairs))


def _mean_distance(rows: pd.DataFrame) -> float | None:
    found = rows.dropna(subset="distance")
    return float(np.average(found.distance, weights=found.pairs)) if len(found) else None
