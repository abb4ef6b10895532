"""What the page shows of an evaluation."""

from typing import Any

import pandas as pd

from mediaprint.pipelines.evaluate.tables import PAPER_THRESHOLDS
from mediaprint.pipelines.evaluate.wording import verdicts
from mediaprint.report.evaluation_plots import distance_histograms, distances_by_step, roc_curves

Rows = list[dict[str, Any]]


def evaluation_section(summary: Rows, edits: Rows, thresholds: Rows) -> list[dict[str, Any]]:
    """A part for each kind of media."""
    kinds = sorted({row["kind"] for row in summary})
    tables = summary, edits, thresholds
    return [_part(kind, *([row for row in rows if row["kind"] == kind] for rows in tables)) for kind in kinds]


def _part(kind: str, summary: Rows, edits: Rows, thresholds: Rows) -> dict[str, Any]:
    curves = pd.DataFrame(thresholds)
    figures = {"Distances of edited copies and of unrelated pairs": distance_histograms(curves)}
    if any(row["recall_at_precision"] is not None for row in summary):
        figures["Copies found against unrelated pairs let through, as the radius grows"] = roc_curves(curves)
    if any(row["family"] == "paper" for row in edits):
        figures["Distance at each step of the ten operations"] = distances_by_step(pd.DataFrame(edits))
    return {
        "kind": kind,
        "models": [row["model"] for row in summary],
        "precision": summary[0]["precision"],
        "verdicts": [list(verdicts(row)) for row in summary],
        "edits": _side_by_side(sorted(edits, key=lambda row: (row["family"], row["edit"])), "edit"),
        "thresholds": _side_by_side([row for row in thresholds if row["threshold"] in PAPER_THRESHOLDS], "threshold"),
        "figures": figures,
    }


def _side_by_side(rows: Rows, key: str) -> dict[Any, dict[str, Any]]:
    table: dict[Any, dict[str, Any]] = {}
    for row in rows:
        table.setdefault(row[key], {})[row["model"]] = row
    return table
