"""What `collisions` stores: one row per run, so that one commit holds it all, and the SQL names that unpack it."""

from mediaprint.engine.ddl import column_names

SCOPE = "run_id STRING, model STRING, collection STRING, probe STRING, against STRING"
STATISTICS = """
    bits INT, radius INT, files BIGINT, hours DOUBLE, images BIGINT, codewords BIGINT, distinct_codewords BIGINT,
    mean_collisions DOUBLE, mean_per_occurrence DOUBLE, within_file_pairs BIGINT, between_file_pairs BIGINT,
    uniform_pairs DOUBLE, largest_bucket BIGINT, candidate_pairs DOUBLE, candidates_per_lookup DOUBLE,
    slope DOUBLE, uniform_slope DOUBLE, slope_per STRING,
    sampled_codewords INT, mean_bit_bias DOUBLE, worst_bit_bias DOUBLE, mean_bit_correlation DOUBLE,
    worst_bit_correlation DOUBLE, entropy_bits DOUBLE, collision_entropy_bits DOUBLE, effective_bits DOUBLE,
    forecast_hours DOUBLE, forecast_images DOUBLE, forecast_codewords DOUBLE, forecast_mean_per_occurrence DOUBLE,
    forecast_between_file_pairs DOUBLE, forecast_between_file_pairs_low DOUBLE, forecast_between_file_pairs_high DOUBLE,
    forecast_candidate_pairs DOUBLE, forecast_candidate_pairs_low DOUBLE, forecast_candidate_pairs_high DOUBLE,
    forecast_candidates_per_lookup DOUBLE, forecast_candidates_per_lookup_low DOUBLE,
    forecast_candidates_per_lookup_high DOUBLE, known_copies BIGINT"""
SWEEP = """
    model STRING, method STRING, bits INT, radius INT, recall DOUBLE, false_candidates DOUBLE,
    false_candidates_low DOUBLE, false_candidates_high DOUBLE, extrapolated BOOLEAN, storage_gb DOUBLE,
    join_core_hours DOUBLE, chosen BOOLEAN, recommended BOOLEAN, advice STRING, wanted_recall DOUBLE,
    forecast_hours DOUBLE, forecast_images DOUBLE, features STRING, kind STRING, collection STRING, known_copies BIGINT,
    copies_in_sample INT, tested INT, edited_copies INT, run_id STRING"""
DETAILS = {
    "curve": """
        hours DOUBLE, mean_collisions DOUBLE, mean_per_occurrence DOUBLE, uniform_collisions DOUBLE, images BIGINT,
        codewords BIGINT""",
    "buckets": "size BIGINT, buckets BIGINT",
    "hottest": "hash STRING, occurrences BIGINT, files BIGINT, path STRING, occurrences_in_file BIGINT, time_s DOUBLE",
    "bits": "bit INT, ones DOUBLE, correlations ARRAY<FLOAT>",
}


def _names(ddl: str) -> str:
    return ", ".join(column_names(ddl))


TABLES = {
    "collision_runs": ", ".join(
        [SCOPE, STATISTICS, *(f"{name}_rows ARRAY<STRUCT<{ddl}>>" for name, ddl in DETAILS.items())]
    ),
    "collision_sweeps": SWEEP,
}
_LATEST = """FROM {collision_runs} WHERE run_id IN (
    SELECT max(run_id) FROM {collision_runs} GROUP BY model, collection, probe, against)"""
VIEWS = {
    "collision_runs": "SELECT * FROM {collision_runs}",
    "collision_sweeps": "SELECT * FROM {collision_sweeps}",
    "collision_sweep": "SELECT * FROM {collision_sweeps} WHERE run_id = (SELECT max(run_id) FROM {collision_sweeps})",
    "collisions": f"SELECT {_names(SCOPE)}, {_names(STATISTICS)} {_LATEST}",
    **{f"collision_{name}": f"SELECT {_names(SCOPE)}, inline({name}_rows) {_LATEST}" for name in DETAILS},
}
