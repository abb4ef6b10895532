"""Listing and reading folders, object stores, tar shards and tables."""
