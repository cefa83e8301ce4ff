"""A bot author's tools: check a bot, compare two, and ask one about a recorded turn."""
