"""Sail, a Spark Connect server that runs inside this process."""
