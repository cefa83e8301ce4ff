"""Writes a new game's file, and tells a game's file from a bot's."""

import ast
import re
from pathlib import Path

from referee.games import registry
from tournaments.bots.starters import clients_folder
from tournaments.model.errors import InputError
from tournaments.platform.writing import check_file, never, writing_file


def write_game(named: Path, force: bool) -> tuple[Path, Path]:
    """Write a small game and its test, and return their paths."""
    name = named.name.removesuffix(".py")
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise InputError("a game's name has up to 60 letters, digits, - and _, as in my-game")
    if name.lower() in registry.installed():
        raise InputError(f"there is already a game called {name.lower()}. Choose another name.")
    game, test = named.with_name(f"{name}.py"), named.with_name(f"test_{name}.py")
    for path in (game, test):
        check_file(path, never, force)
    for path, template in ((game, "game.py"), (test, "test_game.py")):
        source = (clients_folder() / "game" / template).read_text("utf-8")
        with writing_file(path, force=force) as draft:
            draft.write_text(
                source.replace("FILE_NAME", game.name).replace("GAME_NAME", name), "utf-8"
            )
    return game, test


def is_game_file(path: Path) -> bool:
    """Say, without running it, whether a file has a class and imports the rules but no client."""
    if path.suffix != ".py" or not path.is_file() or path.stat().st_size > registry.MAX_FILE:
        return False
    source = path.read_bytes()
    imported = set(re.findall(rb"(?m)^\s*(?:from|import) (\w+)", source))
    if b"referee" not in imported or imported & {b"croupier_bot", b"grpc"}:
        return False
    try:
        return any(isinstance(node, ast.ClassDef) for node in ast.parse(source).body)
    except (SyntaxError, ValueError):
        return True  # Loading it says what is wrong.
