"""Checking a plan, and acting on it."""
