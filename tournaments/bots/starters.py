"""Writes a starter bot: a folder that stands alone."""

import json
import os
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

from referee.games import DEFAULT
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


def write_starter(
    language: str,
    folder: Path,
    game: str | None = None,
    search: bool = False,
    force: bool = False,
    table: str = "",
    names_game: bool = True,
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
        kind = "search" if search else game or DEFAULT
        if kind != DEFAULT and (kinds := source / "games").is_dir():
            _copy(kinds / kind if kind in os.listdir(kinds) else kinds / "any", draft)
        manifest = draft / "bot.toml"
        name = f"name = {json.dumps(folder.resolve().name[:100], ensure_ascii=False)}"
        named = re.sub("(?m)^name = .*$", lambda _: name, manifest.read_text(), count=1)
        named += f"game = {json.dumps(game)}\n" if game and names_game else ""
        named += table + (_SEARCH_PARAMS if search else "")
        manifest.write_text(named, encoding="utf-8", errors="replace")
        (draft / ".gitignore").write_text("__pycache__/\nbuild/\nnode_modules/\ntarget/\n")
