"""Groups of copies and their keepers."""
