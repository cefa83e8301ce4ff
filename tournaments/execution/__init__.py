"""Plays games: the executors, the loop that joins one to a schedule, and trying a bot out."""
