"""The built-in games."""

DEFAULT = "thirteen"
"""For a command that is not told which."""
CHECKED = ("thirteen", "ledge")
"""Those that `croupier check` tries when it is not told which."""
