"""Apache Spark with Delta, for clusters."""
