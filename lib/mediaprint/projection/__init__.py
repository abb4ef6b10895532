"""A vector becomes bits."""
