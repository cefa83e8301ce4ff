"""Reads the files that people write, once, at the edge."""
