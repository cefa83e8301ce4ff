"""From results to Elo ratings with intervals. docs/ratings.md gives the method."""
