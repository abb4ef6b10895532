"""What people decide about contents, and how plans and matches obey it."""
