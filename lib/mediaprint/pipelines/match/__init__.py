"""Queries among references."""
