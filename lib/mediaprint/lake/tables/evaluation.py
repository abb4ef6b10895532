"""The tables that hold the latest run of `evaluate`."""

EVALUATION_COLUMNS = {
    "evaluations": """
        model STRING, kind STRING, bits INT, radius INT, files BIGINT, edited_files BIGINT, without_code BIGINT,
        ms_per_file DOUBLE, recall DOUBLE, verified_recall DOUBLE, unrelated_pairs BIGINT, false_rate DOUBLE,
        unverified_false_pairs BIGINT, existing_copies BIGINT, precision DOUBLE, precision_radius INT,
        recall_at_precision DOUBLE, corpus_size BIGINT, recommended_radius INT, extrapolated BOOLEAN,
        recall_at_recommended DOUBLE, partial_recall DOUBLE""",
    "evaluation_edits": """
        model STRING, kind STRING, family STRING, edit STRING, pairs BIGINT, max_distance INT, min_distance INT,
        mean_distance DOUBLE, bit_error_rate DOUBLE, recall DOUBLE, verified_recall DOUBLE, recall_at_precision DOUBLE,
        false_rate DOUBLE, steps ARRAY<DOUBLE>, step_distances ARRAY<DOUBLE>""",
    "evaluation_thresholds": """
        model STRING, kind STRING, threshold INT, robustness DOUBLE, everyday_recall DOUBLE, recall DOUBLE,
        discrimination DOUBLE, edited_pairs BIGINT, unrelated_pairs BIGINT""",
}
TABLES = {table: f"{columns}, run_id STRING" for table, columns in EVALUATION_COLUMNS.items()}
VIEWS = {table: f"SELECT * FROM {{{table}}}" for table in TABLES}
