"""From results to Elo ratings with intervals. docs/internals/ratings.md gives the method."""
