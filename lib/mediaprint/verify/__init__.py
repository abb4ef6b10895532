"""Whether a candidate is a copy, and of what kind."""
