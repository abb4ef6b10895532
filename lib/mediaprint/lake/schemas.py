"""The lake's Delta tables. Changing a column changes the format: raise FORMAT_VERSION and add a migration."""

from mediaprint.lake.tables.collisions import COLLISION_TABLES
from mediaprint.lake.tables.evaluation import EVALUATION_TABLES

FORMAT_VERSION = 1
DEFAULT_COLLECTION = "default"
# Files given to `match` are remembered here, so that they are not read twice and never become references.
QUERY_COLLECTION = "(queries)"

# A listed file. `status` and `error` are set here only when its content is unknown.
LISTING = """
    path STRING, root STRING, source_id STRING, attributes MAP<STRING, STRING>, size BIGINT, modified TIMESTAMP,
    stamp STRING, object_id STRING, container STRING, position BIGINT, status STRING, error STRING"""
INFO = "kind STRING, format STRING, width INT, height INT, duration_s DOUBLE, has_audio BOOLEAN, loss DOUBLE"
CODES = "codes ARRAY<BINARY>, time_s ARRAY<DOUBLE>, variant ARRAY<SMALLINT>, thumbnail BINARY"
MATCH = """
    relation STRING, score DOUBLE, distance INT, verified BOOLEAN, query_start_s DOUBLE, query_end_s DOUBLE,
    reference_start_s DOUBLE, reference_end_s DOUBLE, query_coverage DOUBLE, reference_coverage DOUBLE"""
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
    # A batch commits its fingerprints first and its files last; a fingerprint shows only once a file names it.
    "fingerprints": f"media_id STRING, status STRING, error STRING, {INFO}, {CODES}, model STRING",
    "files": f"collection STRING, media_id STRING, {LISTING}",
    # A row with no right side records that its content was compared under `settings`.
    "pairs": f"{PAIR}, budget_reached BOOLEAN, settings STRING, run_id STRING",
    "decisions": f"{DECISION}, run_id STRING",
    # A run of `match` commits its matches first and its queries last.
    "matches": f"""
        query_path STRING, reference_path STRING, {MATCH}, query_source_id STRING, reference_source_id STRING,
        reference_collection STRING, query_media_id STRING, reference_media_id STRING, exact BOOLEAN, run_id STRING""",
    "queries": """
        path STRING, outcome STRING, matches BIGINT, status STRING, error STRING, budget_reached BOOLEAN,
        source_id STRING, media_id STRING, kind STRING, settings STRING, run_id STRING""",
    "runs": """
        run_id STRING, command STRING, status STRING, error STRING, started TIMESTAMP, seconds DOUBLE, settings STRING,
        summary STRING, timings MAP<STRING, DOUBLE>, versions MAP<STRING, STRING>, tables_read MAP<STRING, BIGINT>""",
    **EVALUATION_TABLES,
    **COLLISION_TABLES,
}
PARTITIONS = {"fingerprints": ["model"]}
