"""What a lake says of itself: its runs and its models."""

MODEL = """
    name STRING, version STRING, model_id STRING, features STRING, bits INT, radius INT, parameters STRING,
    training STRING"""

TABLES = {
    "runs": """
        run_id STRING, command STRING, status STRING, error STRING, started TIMESTAMP, seconds DOUBLE, settings STRING,
        summary STRING, timings MAP<STRING, DOUBLE>, versions MAP<STRING, STRING>, tables_read MAP<STRING, BIGINT>""",
}
VIEWS = {
    "runs": "SELECT * FROM {runs}",
    "models": f"SELECT inline(array(from_json(value, '{' '.join(MODEL.split())}'))) FROM {{model_files}}",
}
