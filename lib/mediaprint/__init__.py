"""Find copies of images and videos with Spark and Delta Lake."""
