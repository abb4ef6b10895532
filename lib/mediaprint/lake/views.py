"""The SQL names: views that show only what is committed, and the functions on codes."""

import re
from collections.abc import Callable

from pyspark.sql import DataFrame

from mediaprint.lake.lake import Lake, empty_query, quoted_name
from mediaprint.lake.schemas import QUERY_COLLECTION, TABLES
from mediaprint.lake.tables.collisions import COLLISION_VIEWS
from mediaprint.storage.store import literal_uri

WORDS = [f"w{index}" for index in range(8)]
WORDS_TYPE = f"STRUCT<{', '.join(f'{word}: BIGINT' for word in WORDS)}>"
MODEL = (
    "name STRING, version STRING, model_id STRING, features STRING, bits INT, radius INT, "
    "parameters STRING, training STRING"
)


def word_of(hex_text: str, index: int) -> str:
    """64 bits of a hex code, zero-padded at its end. Base -10 makes `conv` give the signed value."""
    return f"CAST(conv(rpad(substr({hex_text}, {16 * index + 1}, 16), 16, '0'), 16, -10) AS BIGINT)"


def _words_of(hex_text: str) -> str:
    return ", ".join(f"{word_of(hex_text, index)} AS {word}" for index, word in enumerate(WORDS))


def _bits_between(index: int) -> str:
    return f"IF(length(a) > {16 * index}, bit_count({word_of('a', index)} ^ {word_of('b', index)}), 0)"


FUNCTIONS = {
    "hamming": f"""(a STRING, b STRING) RETURNS INT RETURN
        IF(length(a) != length(b) OR length(a) > {16 * len(WORDS)},
           raise_error('hamming needs two hex hashes of one length, up to 512 bits'),
           IF(a IS NULL OR b IS NULL, NULL, {" + ".join(map(_bits_between, range(len(WORDS))))}))""",
    "hamming_words": f"""(a {WORDS_TYPE}, b {WORDS_TYPE}) RETURNS INT RETURN
        {" + ".join(f"bit_count(a.{word} ^ b.{word})" for word in WORDS)}""",
    "to_words": f"(hash STRING) RETURNS {WORDS_TYPE} RETURN struct({_words_of('hash')})",
}

COMMITTED_LAST = ("files", "queries")
LISTED = f"collection != '{QUERY_COLLECTION}'"
LATEST_MATCH = "run_id = (SELECT max(run_id) FROM {queries})"
VIEWS = {table: f"SELECT * FROM {{{table}}}" for table in TABLES if table not in ("files", "fingerprints")} | {
    "media": f"""
        SELECT collection, path, source_id, media_id, best.kind, coalesce(best.status, f.status, 'pending') AS status,
               coalesce(best.error, f.error) AS error, size, best.width, best.height, best.duration_s, best.format,
               best.has_audio, modified, attributes
        FROM {{files}} f LEFT JOIN (
            SELECT media_id, min_by(struct(kind, status, error, width, height, duration_s, format, has_audio),
                                    struct(status != 'ok', status = 'unsupported', model)) AS best
            FROM {{fingerprints}} GROUP BY media_id) USING (media_id)
        WHERE {LISTED}""",
    "codewords": f"""
        SELECT *, struct({", ".join(WORDS)}) AS words FROM (
            SELECT media_id, model, time_s, variant, lower(hex(code)) AS hash, {_words_of("hex(code)")}, code FROM (
                SELECT media_id, model, inline(arrays_zip(time_s, variant, codes)) AS (time_s, variant, code)
                FROM {{fingerprints}}
                LEFT SEMI JOIN (SELECT media_id FROM {{files}} WHERE {LISTED}) USING (media_id)))""",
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
    "matches": f"SELECT * FROM {{matches}} WHERE {LATEST_MATCH}",
    "queries": f"SELECT * EXCEPT (settings) FROM {{queries}} WHERE {LATEST_MATCH}",
    "match_history": "SELECT * FROM {matches} WHERE run_id IN (SELECT run_id FROM {queries})",
    "models": f"SELECT inline(array(from_json(value, '{MODEL}'))) FROM {{model_files}}",
    **COLLISION_VIEWS,
}


def view_query(lake: Lake, name: str) -> str:
    """SQL that follows the tables as they change."""
    return _over(
        lake, name, lambda table: f"({empty_query(table)})" if lake.version(table) is None else lake.sql_name(table)
    )


def current_view(lake: Lake, name: str) -> DataFrame:
    # A table that is committed last is read first, so that all it refers to is there.
    tables = sorted((table for table in TABLES if f"{{{table}}}" in VIEWS[name]), key=lambda t: t not in COMMITTED_LAST)
    return lake.spark.sql(_over(lake, name, "{{{}}}".format), None, **{table: lake.read(table) for table in tables})


def _over(lake: Lake, name: str, source: Callable[[str], str]) -> str:
    return re.sub(r"{(\w+)}", lambda table: source(table[1]) if table[1] in TABLES else _model_files(lake), VIEWS[name])


def _model_files(lake: Lake) -> str:
    pattern = quoted_name(literal_uri(f"{lake.path}/models") + "/*.json")
    return f"text.{pattern}" if lake.model_names() else "(SELECT '' AS value WHERE false)"
