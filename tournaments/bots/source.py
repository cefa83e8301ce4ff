"""A bot's source: the files in its folder that its build does not make."""

import hashlib
import os
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from tournaments.bots import loose_files
from tournaments.model import text
from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError
from tournaments.store.database import FILE_NAME

MAX_FILES = 10_000
MAX_BYTES = 256 * 1024 * 1024
"""These two limit what is copied, uploaded or unpacked."""
MAX_LOOKED_AT = 200_000
"""This limits a folder that is played where it is."""

_CLUTTER = {".git", ".hg", ".venv", "__pycache__", ".mypy_cache", ".ruff_cache", ".DS_Store"}
_BUILT = {"build", "target", "node_modules"}


def source_files(bot: BotSpec, is_ignored: Callable[[Path], bool] | None = None) -> list[Path]:
    """Return the regular files and links, relative to the bot's folder."""
    assert bot.folder
    found, total = [], 0
    for path, size in _walk(bot):
        if is_ignored and is_ignored(path):
            continue
        found.append(path.relative_to(bot.folder))
        total += size
        if len(found) > MAX_FILES or total > MAX_BYTES:
            raise InputError(
                f"{bot.folder} holds more than {MAX_FILES:,} files or {text.size(MAX_BYTES)}, "
                "the limit for a bot's source"
            )
    return sorted(found)


def _walk(bot: BotSpec) -> Iterator[tuple[Path, int]]:
    assert bot.folder
    folders, count = [bot.folder], 0
    while folders:
        folder = folders.pop()
        for entry in os.scandir(folder):
            path = Path(entry)
            if entry.name in _CLUTTER or entry.name.startswith(FILE_NAME) or path in bot.hidden:
                continue
            if (count := count + 1) > MAX_LOOKED_AT:
                raise InputError(
                    f"{bot.folder} holds more than {MAX_LOOKED_AT:,} things, the limit for a "
                    "bot's folder"
                )
            status = entry.stat(follow_symlinks=False)
            if stat.S_ISDIR(status.st_mode):
                if not (bot.build and folder == bot.folder and entry.name in _BUILT):
                    folders.append(path)
            elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                yield path, status.st_size


def program_files(bot: BotSpec) -> list[Path]:
    """Return the files that make a bot the program that it is: its folder, or what a loose bot
    uses.
    """
    if bot.is_loose:
        return loose_files.files_used(bot, bot.hidden)
    return sorted(path for path, _ in _walk(bot)) if bot.folder else []


def hash_of_files(bot: BotSpec, files: Iterable[Path] | None = None) -> str:
    """It changes when the bot's program does."""
    if not bot.folder:
        return ""
    digest = hashlib.sha256(repr(bot.build).encode())
    for path in program_files(bot) if files is None else files:
        name = os.path.relpath(path, bot.folder) if path.is_relative_to(bot.folder) else path.name
        name = name.replace(os.sep, "/")
        digest.update(repr((name, path.lstat().st_mode & stat.S_IXUSR)).encode())
        if path.is_symlink():
            digest.update(os.fsencode(path.readlink()))
        if not path.is_symlink() or bot.is_loose:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def copy_source(bot: BotSpec, destination: Path) -> None:
    """Copy the bot's source files.

    Links are copied as links, so one that leads outside brings nothing in.
    """
    assert bot.folder
    destination.mkdir(parents=True, exist_ok=True)
    for relative in source_files(bot):
        (destination / relative).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(bot.folder / relative, destination / relative, follow_symlinks=False)
