"""The people and teams in a contest, and adding them from a roster."""
