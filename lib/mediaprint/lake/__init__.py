"""Delta tables, their schemas and the SQL names."""
