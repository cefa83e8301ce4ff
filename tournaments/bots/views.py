"""Gives each process a folder of its own, with its bot's files, that ends when it does."""

import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import islice
from pathlib import Path

import trio

from referee.cache import cache_folder
from tournaments.model.bots import Program

_COPIED_BYTES = 8 * 1024 * 1024
_COPIED_FILES = 300


def empty_snapshot() -> Path:
    return cache_folder("snapshots", "empty")


def make_view(source: Path, view: Path, seen_as: Path) -> None:
    """Copy a snapshot's small files. Large files and folders become links, to `seen_as`."""
    room = _COPIED_BYTES
    for entry in sorted(os.scandir(source), key=lambda e: e.stat(follow_symlinks=False).st_size):
        path, place = Path(entry), view / entry.name
        is_folder, size = entry.is_dir(follow_symlinks=False), path.lstat().st_size
        if is_folder and not any(islice(path.rglob("*"), _COPIED_FILES, None)):
            place.mkdir()
            make_view(path, place, seen_as / entry.name)
        elif not is_folder and (room := room - size) >= 0:
            shutil.copy(path, place, follow_symlinks=False)
        elif os.name != "nt":
            place.symlink_to(seen_as / entry.name)
        elif is_folder:  # On Windows, a symbolic link needs a privilege.
            shutil.copytree(path, place, copy_function=os.link)
        else:
            place.hardlink_to(path)


@asynccontextmanager
async def working_folder(bot: Program) -> AsyncIterator[Path]:
    """Yield the folder for one process outside the sandbox."""
    if bot.runs_in_place:
        yield bot.folder
        return
    os.utime(bot.folder)  # It is in use, so it stays in the cache.
    view = Path(tempfile.mkdtemp(dir=cache_folder("views")))
    try:
        await trio.to_thread.run_sync(make_view, bot.folder, view, bot.folder)
        yield view
    finally:
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(shutil.rmtree, view, True)
