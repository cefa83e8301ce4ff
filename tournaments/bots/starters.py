"""Writes a starter bot: a folder that stands alone."""

import json
import os
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

from referee.game import Game
from referee.games import DEFAULT
from tournaments.model import game_files
from tournaments.platform.writing import writing_folder

_SEARCH_PARAMS = """
[params]
samples = 40
caution = { value = 0.7, min = 0.0, max = 2.0 }
"""
_LEFT_OUT = ("__pycache__", "build", "target", "node_modules", "py.typed", "games")


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent


def clients_folder() -> Path:
    """Return the folder of the clients, which is inside the package in a wheel and beside it in a
    checkout.
    """
    packaged = package_folder("tournaments") / "clients"
    return packaged if packaged.is_dir() else package_folder("tournaments").parent / "clients"


def _copy(source: Path, folder: Path) -> None:
    """Stop at the first error. `shutil.copytree` would go on, and list one for every file."""
    folder.mkdir(exist_ok=True)
    for entry in source.iterdir():
        if entry.name not in _LEFT_OUT:
            (_copy if entry.is_dir() else shutil.copy)(entry, folder / entry.name)


def file_in_starter(game: Game) -> str:
    return f"game/{re.sub(r'[^A-Za-z0-9_-]', '_', game.name)}.py"


def game_line(game: Game) -> str:
    """Return the line of a `bot.toml` that says which game the bot is for."""
    if not game.source_hash:
        return f"game = {json.dumps(game.name)}\n"
    return f'game = "{file_in_starter(game)}"    # Python code, which runs when you practise\n'


def write_starter(
    language: str,
    folder: Path,
    game: Game | None = None,
    search: bool = False,
    force: bool = False,
    table: str = "",
) -> None:
    """Write a starter bot.

    A language's folder holds its client and its bot for the default game. Its `games` folder has
    the files that differ for each other game, for any game, and for searching.

    `table` is the lines of its `bot.toml` that give the seats and the rules.
    """
    with writing_folder(folder, force=force) as draft:
        source = clients_folder() / language
        _copy(source / "starter" if language == "python" else source, draft)
        if language == "python":
            for package in ("croupier", "croupier_bot"):
                _copy(package_folder(package), draft / package)
        kind = "search" if search else (game.plays_like or game.name) if game else DEFAULT
        if kind != DEFAULT and (kinds := source / "games").is_dir():
            _copy(kinds / kind if kind in os.listdir(kinds) else kinds / "any", draft)
        manifest = draft / "bot.toml"
        name = f"name = {json.dumps(folder.resolve().name[:100], ensure_ascii=False)}"
        named = re.sub("(?m)^name = .*$", lambda _: name, manifest.read_text(), count=1)
        if game and game.source_hash:
            (draft / file_in_starter(game)).parent.mkdir(exist_ok=True)
            shutil.copyfile(game_files.copy_of(game.source_hash), draft / file_in_starter(game))
        named += game_line(game) if game else ""
        named += table + (_SEARCH_PARAMS if search else "")
        manifest.write_text(named, encoding="utf-8", errors="replace")
        (draft / ".gitignore").write_text("__pycache__/\nbuild/\nnode_modules/\ntarget/\n")
