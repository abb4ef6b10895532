"""A local web page on which people look through a lake's groups and matches, and give verdicts."""
