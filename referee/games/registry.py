"""Finds games. Built-in games and plug-ins use the same entry point group."""

from functools import cache
from importlib.metadata import entry_points

from referee.errors import GameError
from referee.game import Game

GROUP = "croupier.games"


def installed() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


@cache
def load(name: str) -> Game:
    if name not in installed():
        raise GameError(f"the game {name!r} is not installed; `croupier games` lists what is")
    try:
        game = entry_points(group=GROUP)[name].load()()
    except Exception as error:
        raise GameError(f"the plug-in for {name!r} failed to load: {error!r}") from error
    if not isinstance(game, Game) or game.name != name:
        raise GameError(f"the plug-in for {name!r} must be a Game subclass with that name")
    return game
