"""Writes a starter bot: a folder that stands alone."""

import json
import re
import shutil
from importlib.util import find_spec
from pathlib import Path

from tournaments.platform.writing import writing_folder

_SEARCH_PARAMS = """
[params]
samples = 20
width = { value = 6, min = 2, max = 12 }
"""
_LEFT_OUT = ("__pycache__", "build", "target", "node_modules", "py.typed")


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
) -> None:
    """Write a starter bot.

    Every starter plays every game. In Python, some games have one of their own.

    `table` is the lines of its `bot.toml` that give the seats and the rules.
    """
    with writing_folder(folder, force=force) as draft:
        if language == "python":
            _copy(clients_folder() / "python" / "starter", draft)
            kind = "search" if search else (game or "").partition(":")[0]
            own = clients_folder() / "python" / "games" / f"{kind}.py"
            if own.is_file():
                shutil.copyfile(own, draft / "bot.py")
            for package in ("croupier", "croupier_bot"):
                _copy(package_folder(package), draft / package)
        else:
            _copy(clients_folder() / language, draft)
        manifest = draft / "bot.toml"
        name = f"name = {json.dumps(folder.resolve().name[:100], ensure_ascii=False)}"
        named = re.sub("(?m)^name = .*$", lambda _: name, manifest.read_text(), count=1)
        named += f"game = {json.dumps(game)}\n" if game else ""
        named += table + (_SEARCH_PARAMS if search else "")
        manifest.write_text(named, encoding="utf-8", errors="replace")
        (draft / ".gitignore").write_text("__pycache__/\nbuild/\nnode_modules/\ntarget/\n")
