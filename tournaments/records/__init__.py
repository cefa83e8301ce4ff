"""What is made of stored games: ratings, replays, verdicts and the published file."""
