"""Listing sources and fingerprinting what is new."""
