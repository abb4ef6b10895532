"""A row of the evaluation's summary in sentences, for the terminal and the report."""

from collections.abc import Iterator, Mapping
from typing import Any


def verdicts(row: Mapping[str, Any]) -> Iterator[str]:
    """A heading, then a sentence per finding."""
    yield f"{row['model']} on {row['files']:,} {row['kind']}{'s' * (row['files'] > 1)}, {row['edited_files']:,} edited"
    yield f"A file takes {row['ms_per_file']:,.1f} ms." + _if_any(row["without_code"], "Files without a code")
    if row["recall"] is not None:
        yield (
            f"At its radius of {row['radius']}, {row['recall']:.1%} of the copies are within reach, "
            f"and match would report {row['verified_recall']:.1%}."
        )
    if row.get("partial_recall") is not None:
        yield f"Of the crops, insets and other partial copies, match would report {row['partial_recall']:.1%}."
    if row["false_rate"] is not None:
        yield (
            f"Unrelated pairs within its radius: {round(row['false_rate'] * row['unrelated_pairs']):,} "
            f"of {row['unrelated_pairs']:,}."
            + _if_any(row["unverified_false_pairs"], "Pairs matched on their codes alone")
            + _if_any(row["existing_copies"], "Pairs set aside as copies")
        )
    if row["recall_at_precision"] is not None:
        radius = "no radius" if row["precision_radius"] is None else f"radius {row['precision_radius']}"
        yield f"At a precision of {row['precision']:g} ({radius}), it finds {row['recall_at_precision']:.1%}."
    yield _recommendation(row)


def _recommendation(row: Mapping[str, Any]) -> str:
    corpus = f"{row['corpus_size']:,} {row['kind']}s"
    if row["extrapolated"] is None:
        return "The sample has too few files to recommend a radius."
    if row["recommended_radius"] is None:
        return f"Among {corpus}, a file would meet more than one unrelated candidate at any radius."
    how = " (extrapolated)" * row["extrapolated"]
    finds = "" if row["recall_at_recommended"] is None else f", which finds {row['recall_at_recommended']:.1%}"
    return f"For {corpus}, use radius {row['recommended_radius']}{how}{finds}."


def _if_any(count: int, label: str) -> str:
    return f" {label}: {count:,}." if count else ""
