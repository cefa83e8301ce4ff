"""Writes a starter bot: a folder that stands alone."""

import json
import re
import shutil
import tempfile
from importlib.util import find_spec
from pathlib import Path

from tournaments.model.errors import InputError

_SEARCH_PARAMS = """
[params]
samples = 20
width = { value = 6, min = 2, max = 12 }
"""
_LEFT_OUT = shutil.ignore_patterns("__pycache__", "build", "target", "node_modules", "py.typed")


def _package(name: str) -> Path:
    spec = find_spec(name)
    assert spec and spec.origin
    return Path(spec.origin).parent


def clients_folder() -> Path:
    """Inside the package when installed from a wheel, and beside it in a checkout."""
    packaged = _package("tournaments") / "clients"
    return packaged if packaged.is_dir() else _package("tournaments").parent / "clients"


def write_starter(
    language: str, folder: Path, game: str | None = None, search: bool = False
) -> None:
    """Every starter plays every game. In Python, some games have one of their own."""
    if folder.is_symlink() or (folder.exists() and (folder.is_file() or any(folder.iterdir()))):
        raise InputError(f"{folder} already exists, and has been left as it is. Choose a new name.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="croupier-") as scratch:
        draft = Path(scratch, "draft")
        if language == "python":
            shutil.copytree(clients_folder() / "python" / "starter", draft, ignore=_LEFT_OUT)
            kind = "search" if search else (game or "").partition(":")[0]
            own = clients_folder() / "python" / "games" / f"{kind}.py"
            if own.is_file():
                shutil.copyfile(own, draft / "bot.py")
            for package in ("croupier", "croupier_bot"):
                shutil.copytree(_package(package), draft / package, ignore=_LEFT_OUT)
        else:
            shutil.copytree(clients_folder() / language, draft, ignore=_LEFT_OUT)
        manifest = draft / "bot.toml"
        name = f"name = {json.dumps(folder.resolve().name[:100], ensure_ascii=False)}"
        named = re.sub("(?m)^name = .*$", lambda _: name, manifest.read_text(), count=1)
        named += f"game = {json.dumps(game)}\n" if game else ""
        named += _SEARCH_PARAMS * search
        manifest.write_text(named, encoding="utf-8", errors="replace")
        (draft / ".gitignore").write_text("__pycache__/\nbuild/\nnode_modules/\ntarget/\n")
        shutil.copytree(draft, folder, dirs_exist_ok=True)
