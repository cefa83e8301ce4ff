"""The house bots' knowledge of Hearts."""
