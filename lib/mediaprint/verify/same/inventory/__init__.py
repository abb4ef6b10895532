"""What a file holds beside the 8-bit picture that we decode."""
