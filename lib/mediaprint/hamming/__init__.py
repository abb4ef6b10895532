"""The Hamming kernel, and the cells that partition it."""
