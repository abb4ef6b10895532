"""The figure of a sweep: what each model pays in false candidates for its recall."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from mediaprint.report.collision_plots import LIMIT

FEWEST_SHOWN = 0.01  # false candidates a look-up


def sweep_curves(sweep: pd.DataFrame) -> Figure:
    """From `collision_sweep`: a panel per method, and in it a curve per code length, traced by the radius."""
    methods, lengths = list(dict.fromkeys(sweep.method.fillna(sweep.model))), sorted(set(sweep.bits))
    colours = dict(zip(lengths, colormaps["viridis"](np.linspace(0.85, 0, len(lengths))), strict=True))
    figure = Figure(figsize=(max(6.5, 3 * len(methods)), 4.2), layout="constrained")
    panels = dict(
        zip(methods, figure.subplots(1, len(methods), sharex=True, sharey=True, squeeze=False)[0], strict=True)
    )
    lines = {}
    for model, rows in sweep.sort_values(["bits", "radius"]).groupby("model", sort=False):
        first = rows.iloc[0]
        axes, is_swept = panels[first.method or model], model == f"{first.method}-{first.bits}"
        label, colour = (f"{first.bits} bits", colours[first.bits]) if is_swept else (str(model), "#e8590c")
        (lines[label],) = axes.plot(
            rows.false_candidates[~rows.extrapolated], rows.recall[~rows.extrapolated], color=colour
        )
        guessed = rows[rows.extrapolated.shift(1, fill_value=False) | rows.extrapolated]
        axes.plot(guessed.false_candidates, guessed.recall, color=colour, linestyle=":")
        for best in rows[rows.recommended].itertuples():
            axes.fill_betweenx(
                rows.recall, rows.false_candidates_low, rows.false_candidates_high, color=colour, alpha=0.15, lw=0
            )
            point = axes.plot(best.false_candidates, best.recall, "k*", markersize=13, zorder=3, clip_on=False)
            lines[f"recommended: radius {best.radius}"] = point[0]
    for method, axes in panels.items():
        axes.axhline(sweep.wanted_recall.iloc[0], **LIMIT)
        axes.set(title=method, xscale="log", ylim=(0, 1.02))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.25)
    best_count = max(sweep.false_candidates[sweep.recommended].min(), 1e-12)
    axes.set_xlim(min(FEWEST_SHOWN, best_count / 3), max(1, sweep.false_candidates.max()))
    figure.supxlabel("false candidates a look-up (dotted: extrapolated; band: 95% interval)", fontsize=10)
    figure.supylabel("edited copies found", fontsize=10)
    labels = sorted(lines, key=lambda label: (not label.endswith(" bits"), label.startswith("recommended")))
    figure.legend(
        [lines[label] for label in labels], labels, loc="outside upper center", ncols=len(lines), frameon=False
    )
    return figure
