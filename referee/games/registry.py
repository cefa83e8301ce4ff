"""Finds games. Built-in games and plug-ins use the same entry point groups."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Protocol

from referee.errors import GameError
from referee.game import Game
from referee.games import MOVED_IN

GROUP = "croupier.games"
FAMILIES = "croupier.game_families"


class Family(Protocol):
    """Many games under one name, each called `FAMILY:NAME`."""

    def names(self) -> list[str]:
        """Return every game's name, with those that may not be played."""

    def listed(self) -> list[str]:
        """Return the names that `croupier games` shows."""

    def load(self, name: str) -> Game:
        """Any method may raise `GameError`, saying why."""


def installed() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def families() -> list[str]:
    return sorted(entry_points(group=FAMILIES).names)


@cache
def family(name: str) -> Family:
    found: Family = entry_points(group=FAMILIES)[name].load()()
    return found


def _precedence(entry: EntryPoint) -> int:
    """Rank the entry points that share a name.

    A plug-in keeps its name when a later release builds in a game that is called the same.
    """
    owner = entry.dist.name if entry.dist else ""
    return 2 if owner in MOVED_IN else 1 if owner == "croupier" else 0


@cache
def load(name: str) -> Game:
    prefix, colon, member = name.partition(":")
    entries = entry_points(group=GROUP, name=name)
    if not entries and colon and prefix in families():
        return family(prefix).load(member)
    if not entries:
        raise GameError(f"the game {name!r} is not installed; `croupier games` lists what is")
    try:
        game = min(entries, key=_precedence).load()()
    except Exception as error:
        raise GameError(f"the plug-in for {name!r} failed to load: {error!r}") from error
    if not isinstance(game, Game) or game.name != name:
        raise GameError(f"the plug-in for {name!r} must be a Game subclass with that name")
    return game
