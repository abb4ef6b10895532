"""The matches and the queries of `match`."""

# A box in shares of a picture's width and height.
REGION = "STRUCT<left: DOUBLE, top: DOUBLE, right: DOUBLE, bottom: DOUBLE>"
# The fields of a `fingerprint.Match`.
SEGMENT = f"""
    score DOUBLE, distance INT, verified BOOLEAN, query_start_s DOUBLE, query_end_s DOUBLE, reference_start_s DOUBLE,
    reference_end_s DOUBLE, query_region {REGION}, reference_region {REGION}, speed DOUBLE"""
MATCH = """
    relation STRING, score DOUBLE, distance INT, verified BOOLEAN, query_start_s DOUBLE, query_end_s DOUBLE,
    reference_start_s DOUBLE, reference_end_s DOUBLE, query_coverage DOUBLE, reference_coverage DOUBLE"""

TABLES = {
    # A run of `match` commits its matches first and its queries last.
    "matches": f"""
        query_path STRING, reference_path STRING, {MATCH}, query_source_id STRING, reference_source_id STRING,
        reference_collection STRING, query_media_id STRING, reference_media_id STRING, exact BOOLEAN, run_id STRING,
        query_region {REGION}, reference_region {REGION}, speed DOUBLE, query_attributes MAP<STRING, STRING>,
        reference_attributes MAP<STRING, STRING>""",
    "queries": """
        path STRING, outcome STRING, matches BIGINT, status STRING, error STRING, budget_reached BOOLEAN,
        source_id STRING, media_id STRING, kind STRING, settings STRING, run_id STRING, trouble STRING""",
}
LATEST_MATCH = "run_id = (SELECT max(run_id) FROM {queries})"
VIEWS = {
    "matches": f"SELECT * FROM {{matches}} WHERE {LATEST_MATCH}",
    "queries": f"""
        SELECT path, outcome, matches, status, error, budget_reached, source_id, media_id, kind, run_id, trouble
        FROM {{queries}} WHERE {LATEST_MATCH}""",
    "match_history": "SELECT * FROM {matches} WHERE run_id IN (SELECT run_id FROM {queries})",
}
