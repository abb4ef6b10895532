"""From codes to verified pairs of contents, for `dedup` and `match`."""
