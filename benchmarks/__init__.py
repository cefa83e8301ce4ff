"""Measurements. The pages in docs/internals give their results."""
