"""Confines bots and their builds with bubblewrap. Linux only."""
