"""A bot's source: the files in its folder that its build does not make."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from tournaments.model import text
from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError
from tournaments.store.database import FILE_NAME

MAX_FILES = 10_000
MAX_BYTES = 256 * 1024 * 1024

_CLUTTER = {".git", ".hg", ".venv", "__pycache__", ".mypy_cache", ".ruff_cache", ".DS_Store"}
_BUILT = {"build", "target", "node_modules"}


def source_files(bot: BotSpec) -> list[Path]:
    """Regular files and links, relative to the bot's folder."""
    assert bot.folder
    found, total = [], 0
    for path, size in _walk(bot.folder, _BUILT if bot.build else set()):
        found.append(path.relative_to(bot.folder))
        total += size
        if len(found) > MAX_FILES or total > MAX_BYTES:
            raise InputError(
                f"{bot.folder} holds more than {MAX_FILES:,} files or {text.size(MAX_BYTES)}, "
                "the limit for a bot's source"
            )
    return sorted(found)


def _walk(root: Path, skipped_at_top: set[str]) -> Iterator[tuple[Path, int]]:
    folders = [root]
    while folders:
        folder = folders.pop()
        for entry in os.scandir(folder):
            if entry.name in _CLUTTER or entry.name.startswith(FILE_NAME):
                continue
            status = entry.stat(follow_symlinks=False)
            if stat.S_ISDIR(status.st_mode):
                if folder != root or entry.name not in skipped_at_top:
                    folders.append(Path(entry))
            elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                yield Path(entry), status.st_size


def hash_of_files(bot: BotSpec) -> str:
    """Changes when the bot's source does. For a loose command, that is the files it names."""
    if not bot.folder:
        return ""
    if bot.packaged:
        files = source_files(bot)
    else:
        named = [Path(word) for word in bot.command if not word.startswith("/")]
        files = [path for path in named if os.path.isfile(bot.folder / path)]
    digest = hashlib.sha256(repr(bot.build).encode())
    for relative in files:
        path = bot.folder / relative
        digest.update(repr((str(relative), path.lstat().st_mode & stat.S_IXUSR)).encode())
        if path.is_symlink():
            digest.update(os.fsencode(path.readlink()))
        else:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def copy_source(bot: BotSpec, destination: Path) -> None:
    """Links are copied as links, so one that leads outside brings nothing in."""
    assert bot.folder
    destination.mkdir(parents=True, exist_ok=True)
    for relative in source_files(bot):
        (destination / relative).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(bot.folder / relative, destination / relative, follow_symlinks=False)
