"""Figures of what `collisions` stores, from pandas frames of its SQL names, and of a model's projections."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter

from mediaprint.errors import MediaprintError
from mediaprint.models.model import Model

LIMIT = {"color": "#6b7280", "linestyle": "--", "linewidth": 1.2}


def collision_curves(curves: pd.DataFrame) -> Figure:
    """From `collision_curve`: each model's curve, and its slope so far. This is the video paper's Figure 1."""
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    level, slope = figure.subplots(1, 2, sharex=True)
    by_hours = curves.hours.max() > 0
    unit, added = ("hour", "hours") if by_hours else ("1000 images", "thousands of images")
    for number, (label, rows) in enumerate(_series(curves.sort_values("codewords", kind="stable"))):
        size = (rows.hours if by_hours else rows.images / 1000).to_numpy()
        means, uniform, grown = rows.mean_collisions.to_numpy(), rows.uniform_collisions.to_numpy(), size > 0
        level.plot(size, means, "o-", markersize=4, label=label)
        slope.plot(size[grown], (means - means[0])[grown] / size[grown], "o-", markersize=4)
        limit = (uniform - uniform[0])[grown] / size[grown]
        slope.plot(size[grown], limit, label=None if number else "limit for uniform codes", **LIMIT)
    level.set(title="Collisions per distinct codeword of the probe", xlabel=f"{added} of unrelated content")
    slope.set(title=f"Gain per {unit} added", xlabel=f"{added} of unrelated content")
    slope.set_yscale("symlog", linthresh=0.01, linscale=0.5)  # a gain of exactly 0 must show too
    slope.set_ylim(0, max(0.02, 1.5 * slope.get_ylim()[1]))
    slope.yaxis.set_major_formatter(FormatStrFormatter("%g"))
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def bucket_sizes(buckets: pd.DataFrame) -> Figure:
    """From `collision_buckets`: how many codewords occur at least so many times."""
    figure = Figure(figsize=(6.5, 3.8), layout="constrained")
    axes = figure.subplots()
    for label, rows in _series(buckets.sort_values("size", ascending=False)):
        axes.loglog(rows["size"], rows.buckets.cumsum(), ".-", label=label)
    axes.set(title="Bucket sizes", xlabel="occurrences", ylabel="codewords with at least that many")
    axes.legend(frameon=False)
    return figure


def bit_correlations(bits: pd.DataFrame) -> Figure:
    """From one run's rows of `collision_bits`: each bit's balance, and every pair's correlation."""
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    balance, pairs = figure.subplots(1, 2)
    bits = bits.sort_values("bit")
    balance.bar(bits.bit, bits.ones - 0.5, bottom=0.5)
    balance.axhline(0.5, **LIMIT)
    balance.set(title="Share of ones", xlabel="bit", ylim=(0, 1))
    figure.colorbar(pairs.imshow(np.stack(bits.correlations.tolist()), cmap="RdBu_r", vmin=-1, vmax=1))
    pairs.set(title="Correlation", xlabel="bit", ylabel="bit")
    return figure


def projection_matrices(model: Model) -> Figure:
    """A moments model's first eight projections as 35x36 images, in standardised units: the paper's Figure 2."""
    shape = model.features.matrix_shape
    if shape is None or model.basis is None:
        raise MediaprintError(f"The projections of {model.features.name} features are not matrices.")
    weights = model.basis.weights.T
    weights = weights[np.r_[True, np.diff(weights, axis=0).any(axis=1)]]  # a projection may give several bits
    matrices = weights[:8].reshape(-1, *shape) * np.array(model.training["row_scales"])[:, None]
    figure = Figure(figsize=(10, 5.4), layout="constrained")
    for number, matrix in enumerate(matrices, start=1):
        axes, peak = figure.add_subplot(2, 4, number), np.abs(matrix).max()
        axes.imshow(matrix, cmap="RdBu_r", vmin=-peak, vmax=peak)
        axes.set(title=f"projection {number}", xticks=range(0, shape[1], 12), yticks=range(0, shape[0], 7))
    figure.supxlabel("frame of the window")
    figure.supylabel("7 invariants per circle, innermost first")
    return figure


def _series(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """One per model, or per model and collections where a model was measured on several."""
    scope = [column for column in ("model", "collection", "probe", "against") if column in rows]
    groups = rows.groupby(scope, dropna=False)
    for key, group in groups:
        names = [name for name in key if isinstance(name, str)]
        yield ", ".join(names if groups.ngroups > rows.model.nunique() else names[:1]).replace("$", r"\$"), group
