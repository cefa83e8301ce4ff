"""The built-in games."""

DEFAULT = "thirteen"
"""The game for a command that is not told which to play."""
CHECKED = ("thirteen", "ledge")
"""Those that `croupier check` tries when it is not told which."""
MOVED_IN = ("croupier-hearts",)
"""Plug-ins whose game is now built in. It plays their stored games just as they did."""
