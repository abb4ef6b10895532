"""A source becomes upright pictures or timed frames."""
