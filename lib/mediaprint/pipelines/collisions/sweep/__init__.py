"""How many bits, which method and what radius: every choice tried on one reading of a sample."""
