"""Finds games. Built-in games and plug-ins use the same entry point groups."""

import hashlib
import sys
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Protocol

from referee.errors import ANYTHING, GameError, blame
from referee.game import Game
from referee.games import MOVED_IN

GROUP = "croupier.games"
FAMILIES = "croupier.game_families"
MAX_FILE = 1024 * 1024

_from_files: dict[str, Game] = {}
"""The games that this process has read from files, by name."""


class Family(Protocol):
    """Many games under one name, each called `FAMILY:NAME`."""

    def names(self) -> list[str]:
        """Return every game's name, with those that may not be played."""

    def listed(self) -> list[str]:
        """Return the names that `croupier games` shows."""

    def load(self, name: str) -> Game:
        """Any method may raise `GameError`, saying why."""


def installed() -> list[str]:
    return sorted(entry_points(group=GROUP).names | _from_files.keys())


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


def load(name: str) -> Game:
    return _from_files.get(name) or _load_installed(name)


def is_file_name(game: str) -> bool:
    return game.lower().endswith(".py")


def read_source(path: Path) -> bytes:
    """Return a game's file with plain line ends, so that it has one hash on every system."""
    try:
        with path.open("rb") as file:
            source = file.read(MAX_FILE + 1)
    except OSError as error:
        raise GameError(f"the game's file {path} cannot be read: {error.strerror}") from None
    if len(source) > MAX_FILE:
        raise GameError(f"{path} is over the limit of {MAX_FILE:,} bytes for a game's file")
    return source.replace(b"\r\n", b"\n")


def load_file(path: Path | str) -> Game:
    """Run a Python file, and return the one game that it defines. `load` then finds it by name."""
    return load_source(read_source(Path(path)), str(path))


def load_source(source: bytes, file_name: str) -> Game:
    game = _run_source(source, file_name)
    _from_files[game.name] = game
    return game


def _run_source(source: bytes, file_name: str) -> Game:
    digest = hashlib.sha256(source).hexdigest()
    module_name = f"croupier_game_{digest[:16]}"  # Its states are pickled under this name.
    try:
        if not (module := sys.modules.get(module_name)):
            module = sys.modules[module_name] = ModuleType(module_name)
            module.__file__ = file_name
            exec(compile(source, file_name, "exec", dont_inherit=True), vars(module))
        classes = (each for each in vars(module).values() if isinstance(each, type))
        own = (
            each for each in classes if issubclass(each, Game) and each.__module__ == module_name
        )
        games = [each() for each in dict.fromkeys(own) if "name" in vars(each)]
    except ANYTHING as error:
        sys.modules.pop(module_name, None)
        raise blame(file_name, error) from None
    if len(games) != 1:
        raise GameError(
            f"{file_name} must define one subclass of Game that has a `name` of its own, and it "
            f"has {len(games)}. `croupier new game NAME` writes such a file."
        )
    game, taken = games[0], entry_points(group=GROUP).names
    if lacking := [name for name in ("summary", "seats") if not hasattr(game, name)]:
        raise GameError(f"the game in {file_name} has no `{lacking[0]}`")
    if game.name in taken or ":" in game.name or game.name.endswith(".py"):
        raise GameError(
            f"the game in {file_name} cannot be called {game.name!r}. Change its `name`."
        )
    game.source_hash = digest
    return game


@cache
def _load_installed(name: str) -> Game:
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
