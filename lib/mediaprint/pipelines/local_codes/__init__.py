"""Making local codes, of references and of queries."""
