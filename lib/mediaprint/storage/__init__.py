"""Where bytes live: a file system or S3."""
