"""The sources and lakes that this process has named. A DataFrame does not remember them, and `export` must know."""

sources: set[str] = set()
lakes: set[str] = set()
