"""The columns that users keep with `--keep-column`, where a copy's values differ from its keeper's."""

# One row per copy and column. A column that was kept for only one of the two is no disagreement.
LABEL_CONFLICTS = """
    WITH cells AS (
        SELECT path, source_id, keeper_path, keep, relation, column_name, attributes[column_name] AS value
        FROM (SELECT *, explode(map_keys(attributes)) AS column_name FROM {decisions} WHERE keeper_path IS NOT NULL))
    SELECT DISTINCT mine.path, mine.keeper_path, mine.column_name, mine.value, keeper.value AS keeper_value, mine.keep,
           mine.relation, mine.source_id, keeper.source_id AS keeper_source_id
    FROM cells mine JOIN cells keeper ON mine.keeper_path = keeper.path AND mine.column_name = keeper.column_name
    WHERE mine.path != mine.keeper_path AND NOT (mine.value <=> keeper.value)"""
VIEWS = {"label_conflicts": LABEL_CONFLICTS}
