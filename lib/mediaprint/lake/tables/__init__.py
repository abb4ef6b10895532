"""Each subject's Delta tables, and its SQL names."""
