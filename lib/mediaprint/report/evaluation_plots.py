"""Figures of `evaluate`'s tables, given as pandas frames of one kind of media."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from mediaprint.media.paper_edits import PAPER_OPERATIONS

EDITED, UNRELATED = "#2563eb", "#ea8a1a"


def distance_histograms(thresholds: pd.DataFrame) -> Figure:
    """Per model, the distances of edited copies and of unrelated pairs: the paper's Figure 4."""
    models = list(thresholds.groupby("model", sort=False))
    figure, panels = _panels(len(models), columns=2, height=2.6)
    for axes, (model, rows) in zip(panels, models, strict=True):
        rows = rows.sort_values("threshold")
        # Some codes have a fixed number of ones, and so only even distances.
        bins = range(0, len(rows) + 2, 2 if len(rows) > 100 else 1)
        for label, pairs, colour in (
            ("edited copies", rows.edited_pairs, EDITED),
            ("unrelated", rows.unrelated_pairs, UNRELATED),
        ):
            if pairs.sum():
                axes.hist(
                    rows.threshold, bins, weights=pairs / pairs.sum(), color=colour, alpha=0.7, label=label, log=True
                )
        axes.set(title=model, xlabel="distance (bits)", ylabel="share of pairs")
    _legend(figure, panels[0])
    return figure


def roc_curves(thresholds: pd.DataFrame, recall: str = "recall") -> Figure:
    """Copies found against unrelated pairs let through, as the threshold grows: the paper's Figures 5 and 6."""
    figure, (axes,) = _panels(1, columns=1, height=3.8)
    lowest = 0.96
    for model, rows in thresholds.dropna(subset=[recall, "discrimination"]).groupby("model", sort=False):
        rows = rows.sort_values("threshold")
        # Where no false pair was seen, the curve stands at the smallest rate that the sample can show.
        false_rate = np.maximum(1 - rows.discrimination, 1 / rows.unrelated_pairs.sum())
        axes.plot(false_rate, rows[recall], label=model, linewidth=2)
        axes.set_xscale("log")
        lowest = min(lowest, rows[recall][false_rate == false_rate.min()].max())
    axes.set(xlabel="share of unrelated pairs within the threshold", ylabel="copies found")
    axes.set_ylim(max(0.0, lowest - 0.5 * (1 - lowest)), 1 + 0.03 * (1 - lowest))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(figure, axes)
    return figure


def distances_by_step(edits: pd.DataFrame) -> Figure:
    """The mean distance at each step of the paper's operations: its Figure 3."""
    operations = list(edits[edits.family == "paper"].groupby("edit"))
    figure, panels = _panels(len(operations), columns=5, height=2.0)
    for axes, (edit, rows) in zip(panels, operations, strict=True):
        for row in rows.itertuples():
            axes.plot(row.steps, np.array(row.step_distances, float), label=row.model, marker=".")
        axes.set_title(
            edit.replace("_", " "),
        )
        axes.set_xlabel(PAPER_OPERATIONS[edit].parameter)
        axes.sharey(panels[0])
    panels[0].autoscale()
    panels[0].set_ylim(bottom=0)
    figure.supylabel(
        "mean distance (bits)",
    )
    _legend(figure, panels[0])
    return figure


def _panels(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure = Figure(figsize=(10, height * rows + 0.4), layout="constrained")
    panels = [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure, panels


def _legend(figure: Figure, axes: Axes) -> None:
    if axes.get_legend_handles_labels()[0]:
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False)
