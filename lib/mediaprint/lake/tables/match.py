"""The matches and the queries of `match`."""

MATCH = """
    relation STRING, score DOUBLE, distance INT, verified BOOLEAN, query_start_s DOUBLE, query_end_s DOUBLE,
    reference_start_s DOUBLE, reference_end_s DOUBLE, query_coverage DOUBLE, reference_coverage DOUBLE"""

TABLES = {
    # A run of `match` commits its matches first and its queries last.
    "matches": f"""
        query_path STRING, reference_path STRING, {MATCH}, query_source_id STRING, reference_source_id STRING,
        reference_collection STRING, query_media_id STRING, reference_media_id STRING, exact BOOLEAN, run_id STRING""",
    "queries": """
        path STRING, outcome STRING, matches BIGINT, status STRING, error STRING, budget_reached BOOLEAN,
        source_id STRING, media_id STRING, kind STRING, settings STRING, run_id STRING""",
}
LATEST_MATCH = "run_id = (SELECT max(run_id) FROM {queries})"
VIEWS = {
    "matches": f"SELECT * FROM {{matches}} WHERE {LATEST_MATCH}",
    "queries": f"""
        SELECT path, outcome, matches, status, error, budget_reached, source_id, media_id, kind, run_id
        FROM {{queries}} WHERE {LATEST_MATCH}""",
    "match_history": "SELECT * FROM {matches} WHERE run_id IN (SELECT run_id FROM {queries})",
}
