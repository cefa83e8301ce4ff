"""Calls to the operating system that the rest of Croupier shares."""
