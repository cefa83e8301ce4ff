"""The referee's end of the protocols that are lines of text, and not gRPC: stdio and ACPC."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from tournaments.bots.transports.acpc import AcpcPlayer
from tournaments.bots.transports.line_player import LinePlayer
from tournaments.bots.transports.stdio import StdioPlayer
from tournaments.platform.process_trees import Command

LINE_PLAYERS: dict[str, type[LinePlayer]] = {"stdio": StdioPlayer, "acpc": AcpcPlayer}
"""By the bot's `protocol`."""


def command(protocol: str, argv: Sequence[str], player: LinePlayer | None = None) -> list[str]:
    """Return what to start. With no `player`, a bot that talks in lines gets a bridge to gRPC."""
    if player:
        return player.command(argv)
    # -P keeps the bot's folder off the import path, where its files could shadow ours.
    return [*([sys.executable, "-P", "-m", __name__, protocol] * (protocol != "grpc")), *argv]


def wired(started: Command, player: LinePlayer | None) -> Command:
    return replace(started, stdin=player.stdin, stdout=player.stdout) if player else started
