"""Measuring models: how near edited copies stay, and how near unrelated files come."""
