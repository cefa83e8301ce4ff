"""Plain values: a setup, a bot's description, schedules, and the hashes that a host announces."""
