"""What people have decided about contents."""

VERDICT = """
    id STRING, verdict STRING, path STRING, other_path STRING, from_s DOUBLE, to_s DOUBLE, media_id STRING,
    other_media_id STRING, marked TIMESTAMP"""
# A log that only grows, and is written without the lease. The row that was `logged` last speaks for its `id`.
TABLES = {"verdicts": f"{VERDICT}, withdrawn BOOLEAN, logged TIMESTAMP"}
VIEWS = {
    "verdicts": """
        SELECT id, verdict, path, other_path, from_s, to_s, media_id, other_media_id, marked
        FROM (SELECT *, row_number() OVER (PARTITION BY id ORDER BY logged DESC) AS age FROM {verdicts})
        WHERE age = 1 AND NOT withdrawn"""
}
