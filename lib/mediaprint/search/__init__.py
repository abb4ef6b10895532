"""The Hamming kernel, picture verification and time alignment."""
