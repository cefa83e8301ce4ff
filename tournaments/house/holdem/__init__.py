"""The house bots' knowledge of hold'em."""
