"""The referee's end of the protocols that are lines of text, and not gRPC: stdio and ACPC."""

from tournaments.bots.transports.acpc import AcpcPlayer
from tournaments.bots.transports.line_player import LinePlayer
from tournaments.bots.transports.stdio import StdioPlayer

LINE_PLAYERS: dict[str, type[LinePlayer]] = {"stdio": StdioPlayer, "acpc": AcpcPlayer}
"""By the bot's `protocol`."""
