"""Frozen, checked settings: each is an element of a scenario file, as Python."""
