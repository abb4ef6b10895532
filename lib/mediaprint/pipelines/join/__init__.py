"""The Hamming join."""
