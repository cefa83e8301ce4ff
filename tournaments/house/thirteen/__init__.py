"""The house bots that know Thirteen."""
