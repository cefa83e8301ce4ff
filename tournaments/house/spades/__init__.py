"""The house bots' knowledge of Spades."""
