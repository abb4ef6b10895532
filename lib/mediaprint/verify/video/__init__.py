"""The segments that two videos share."""
