"""The pairs and the plan of `dedup`."""

# `left_in_right`: the right content shows all that the left one does. `settled` is false if a file could not be read.
PAIR = """
    left_media_id STRING, right_media_id STRING, relation STRING, score DOUBLE, distance INT, verified BOOLEAN,
    left_coverage DOUBLE, right_coverage DOUBLE, left_in_right BOOLEAN, right_in_left BOOLEAN, settled BOOLEAN"""
DECISION = """
    path STRING, keep BOOLEAN, reason STRING, group_id STRING, keeper_path STRING, relation STRING, score DOUBLE,
    media_id STRING, keeper_media_id STRING, coverage DOUBLE, keeper_coverage DOUBLE, collection STRING,
    source_id STRING, kind STRING, status STRING, size BIGINT, width INT, height INT, duration_s DOUBLE,
    attributes MAP<STRING, STRING>"""

TABLES = {
    # A row with no right side records that its content was compared under `settings`.
    "pairs": f"{PAIR}, budget_reached BOOLEAN, settings STRING, run_id STRING",
    "decisions": f"{DECISION}, run_id STRING",
}
VIEWS = {
    "decisions": "SELECT * FROM {decisions}",
    # Files with equal bytes share one stored pair, shown under the first of their paths, and pair with that path.
    "pairs": """
        WITH firsts AS (
            SELECT media_id, min(path) AS path FROM {decisions}
            WHERE group_id IS NOT NULL OR kind = 'video' AND status IN ('ok', 'damaged') GROUP BY media_id)
        SELECT l.path AS left_path, r.path AS right_path, relation, score, distance, verified, left_coverage,
               right_coverage, left_media_id, right_media_id, run_id
        FROM {pairs} JOIN firsts l ON left_media_id = l.media_id JOIN firsts r ON right_media_id = r.media_id
        WHERE relation IS NOT NULL
        UNION ALL
        SELECT DISTINCT f.path, d.path, 'identical', 1.0D, 0, true, IF(kind = 'video', 1.0D, NULL),
               IF(kind = 'video', 1.0D, NULL), f.media_id, d.media_id, run_id
        FROM {decisions} d JOIN firsts f ON d.media_id = f.media_id AND d.path != f.path""",
}
