"""Whether two pictures show the same thing."""
