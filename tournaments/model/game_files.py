"""Keeps a copy of each game's file that the user has given, under its hash.

A record holds only the hash. So other commands and processes find the rules again, and the only
code that they can find is code that this user chose to run.
"""

import hashlib
import re
import secrets
from functools import cache
from pathlib import Path

from referee.cache import cache_folder
from referee.errors import GameError
from referee.game import Game
from referee.games import registry
from referee.simulation import GAME_FILE


def copy_of(digest: str) -> Path:
    if not re.fullmatch("[0-9a-f]{64}", digest):
        raise GameError(f"{digest!r:.80} is not the hash of a game's file")
    return cache_folder() / "games" / f"{digest}.py"


def variables(digest: str) -> dict[str, str]:
    """Return what tells a bot's process where its table's game is, if that came from a file."""
    return {GAME_FILE: str(copy_of(digest))} if digest else {}


def keep(source: bytes, file_name: str) -> Game:
    """Run a game's file, keep a copy, and return its game."""
    game = registry.load_source(source, file_name)
    if not (copy := copy_of(game.source_hash)).exists():
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        copy.parent.mkdir(exist_ok=True)
        draft = copy.with_suffix(f".{secrets.token_hex(8)}")
        draft.write_bytes(source)
        draft.replace(copy)
    return game


def has_hash(path: Path, digest: str) -> bool:
    return path.is_file() and hashlib.sha256(registry.read_source(path)).hexdigest() == digest


def keep_if_same(path: Path, digest: str) -> None:
    """Like `keep`, but do not run a file that has another hash."""
    source = registry.read_source(path)
    if hashlib.sha256(source).hexdigest() != digest:
        raise GameError(
            f"{path} is not the file that the games were played with: {_hashed(digest)}"
        )
    keep(source, str(path))


def _hashed(digest: str) -> str:
    return f"that one's SHA-256 is {digest:.64}"


@cache
def recall(name: str, digest: str) -> Game:
    if not (copy := copy_of(digest)).exists():
        raise GameError(
            f"the game {name!r:.60} came from a file that this machine does not have "
            f"({_hashed(digest)}). If you trust that file, give it once with "
            "`croupier games FILE.py`."
        )
    return registry.load_source(registry.read_source(copy), f"{name}.py")
