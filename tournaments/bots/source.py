"""A bot's source: the files in its folder that its build does not make."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

from tournaments.model import text
from tournaments.model.bots import Program
from tournaments.model.errors import InputError
from tournaments.store.database import FILE_NAME

MAX_FILES = 10_000
MAX_BYTES = 256 * 1024 * 1024
"""These two limit what is uploaded or unpacked."""
MAX_LOOKED_AT = 200_000
"""This limits a folder that is on this machine already."""

CLUTTER = {".git", ".hg", ".venv", "__pycache__", ".mypy_cache", ".ruff_cache", ".DS_Store"}
_BUILT = {"build", "target", "node_modules"}

Filter: TypeAlias = Callable[[Path], bool]


def never(_path: Path) -> bool:
    return False


def is_clutter(path: Path) -> bool:
    return path.name in CLUTTER or path.name.startswith(FILE_NAME)


def is_built(bot: Program, path: Path) -> bool:
    return bool(bot.build) and path.name in _BUILT and path.parent == bot.folder and path.is_dir()


def walk(folder: Path, is_left_out: Filter, is_followed: Filter = never) -> Iterator[Path]:
    """Yield the regular files and the links. A link to a folder is entered if it is followed."""
    folders, count = [folder], 0
    while folders:
        for entry in os.scandir(folders.pop()):
            if is_left_out(path := Path(entry)):
                continue
            if (count := count + 1) > MAX_LOOKED_AT:
                raise InputError(
                    f"{folder} holds more than {MAX_LOOKED_AT:,} things, the limit for a bot"
                )
            if entry.is_dir() and (not entry.is_symlink() or is_followed(path)):
                folders.append(path)
            elif entry.is_symlink() or entry.is_file():
                yield path


def source_files(bot: Program, is_ignored: Filter = never) -> list[Path]:
    """Return the files that would be uploaded, relative to the bot's folder."""
    found, total = [], 0
    for path in walk(bot.folder, lambda path: is_clutter(path) or is_built(bot, path)):
        if not is_ignored(path):
            found.append(path.relative_to(bot.folder))
            total += path.lstat().st_size
        if len(found) > MAX_FILES or total > MAX_BYTES:
            raise InputError(
                f"{bot.folder} holds more than {MAX_FILES:,} files or {text.size(MAX_BYTES)}, "
                "the limit for a bot's source"
            )
    return sorted(found)


def content_of(path: Path, is_link: bool = False) -> tuple[int, bytes]:
    """Return whether a file can be run, and the hash of what it holds or else where it leads."""
    if is_link:
        return path.lstat().st_mode & stat.S_IXUSR, os.fsencode(path.readlink())
    with path.open("rb") as file:
        return path.stat().st_mode & stat.S_IXUSR, hashlib.file_digest(file, "sha256").digest()


def hash_of(start: object, contents: Iterable[tuple[Path, tuple[int, bytes]]]) -> str:
    """Return one hash of some files. Commitments cover it, so its form can never change."""
    digest = hashlib.sha256(repr(start).encode())
    for name, (can_be_run, content) in contents:
        digest.update(repr((name.as_posix(), can_be_run)).encode() + content)
    return digest.hexdigest()[:32]
