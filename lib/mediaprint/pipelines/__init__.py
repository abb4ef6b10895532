"""The operations, as Spark jobs."""
