"""Starting Spark, and running Python work on its executors."""
