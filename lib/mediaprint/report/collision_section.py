"""What the page shows of the latest runs of `collisions`."""

from typing import Any

import pandas as pd

from mediaprint.models.model import Model
from mediaprint.report.collision_plots import bit_correlations, bucket_sizes, collision_curves, projection_matrices
from mediaprint.report.sweep_plot import sweep_curves


def sweep_section(sweep: pd.DataFrame) -> dict[str, Any]:
    best, chosen = sweep[sweep.recommended].iloc[0], sweep[sweep.chosen].sort_values(["method", "bits", "model"])
    figures = {"Recall against false candidates, as the radius grows": sweep_curves(sweep)}
    return {"run_id": best.run_id, "advice": best.advice, "rows": chosen.to_dict("records"), "figures": figures}


def collision_section(
    runs: list[dict[str, Any]], curves: pd.DataFrame, buckets: pd.DataFrame, bits: pd.DataFrame, models: list[Model]
) -> dict[str, Any]:
    """`bits` is of the first run."""
    figures = {}
    if len(curves):
        figures["Collisions as unrelated content is added"] = collision_curves(curves)
    if len(buckets):
        figures["How often codewords repeat"] = bucket_sizes(buckets)
    if len(bits):
        figures[f"The bits of {runs[0]['model']}"] = bit_correlations(bits)
    for model in models:
        if model.features.matrix_shape and model.training.get("method") == "svd":
            figures[f"The leading projections of {model.name}"] = projection_matrices(model)
    return {"runs": runs, "figures": figures}
