"""Looking after a lake."""
