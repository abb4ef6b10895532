"""SQL over a lake, and writing results out."""
