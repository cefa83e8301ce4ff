"""Plays a tournament: the runner, resuming, and referees here or on a cluster."""
