"""A model is features plus a basis, in an immutable file."""
