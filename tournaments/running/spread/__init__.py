"""Spreads a tournament's blocks over several referee processes, on one machine or many."""
