"""What makes the Python functions handy in a notebook: their keywords, `read` and `show`."""
