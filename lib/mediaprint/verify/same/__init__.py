"""Whether one file holds everything that another holds."""
