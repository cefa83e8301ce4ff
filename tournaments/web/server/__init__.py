"""Puts the routes together, and serves them over HTTP."""
