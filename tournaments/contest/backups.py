"""Copies a whole contest: when the host asks, and by itself as it is served."""

import calendar
import glob
import logging
import math
import os
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import nullcontext
from functools import lru_cache
from pathlib import Path

import trio

from tournaments.config.contest import SAVED_BOTS, files_named_by
from tournaments.contest.folder import SAVED_FILE, file_of
from tournaments.contest.subcommands import run_command
from tournaments.model import text
from tournaments.model.errors import Failure, InputError
from tournaments.model.setup import MB, ContestSettings
from tournaments.platform.disks import size_of
from tournaments.platform.writing import remove_drafts, writing_folder
from tournaments.store import database
from tournaments.store.contest import SEASONS, is_contest, reading
from tournaments.store.database import BACKUPS, FILE_NAME
from tournaments.store.reader import open_store

log = logging.getLogger("croupier")

LEAST_FREE = 500 * MB
"""A disk with less room than this is nearly full. No automatic backup takes it below that."""
RETRY_SECONDS = 300
_BYTES_A_GAME = 700
_NAME = "%Y-%m-%dT%H%M%SZ"


def back_up(folder: Path, destination: Path, force: bool = False) -> tuple[list[str], list[str]]:
    """Copy a contest. Return what was copied beside its store, and what could not be."""
    with reading(folder) as store:
        source, file, sources = store.path, file_of(store), store.facts.sources or ()
        finals = _finals(source.parent, store.facts.finals)
    stores = {Path(name, FILE_NAME): path for name, path in finals.items()}
    for path in (*source.parent.glob(f"{SEASONS}/**/{FILE_NAME}"), source):
        stores[path.relative_to(source.parent)] = path
    names = [*stores, Path(SAVED_FILE)]
    originals = {path.resolve() for path in (*stores.values(), file)}
    if any((destination / name).resolve() in originals for name in names):
        raise InputError(f"{destination} holds the contest itself. Choose another folder.")

    def has_room(folder: Path) -> bool:
        """An earlier backup is in the way, since it may have been restored and served since."""
        return not any((folder / name).exists() for name in names)

    journals = [f"{glob.escape(str(name))}-*" for name in stores]
    in_use = (destination / FILE_NAME).exists() and force
    copied, lacking = list(finals), list[str]()
    with (
        database.sole_runner(destination) if in_use else nullcontext(),
        writing_folder(destination, has_room, force, private=True, outdated=journals) as draft,
    ):
        for name, path in stores.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            database.copy(path, draft / name)
        for bot in sources:
            if _is_a_snapshot(Path(bot["folder"]), bot.get("source", "")):
                os.utime(bot["folder"])  # That keeps it in the cache.
                if not (place := draft / SAVED_BOTS / bot["source"]).exists():
                    shutil.copytree(bot["folder"], place, symlinks=True)
                copied.append(f"the bot {bot['name']}")
            else:
                lacking.append(f"the bot {bot['name']}")
        if not file.is_file():
            return copied, [*lacking, str(file)]
        (draft / SAVED_FILE).touch(0o600)  # It can hold the seed.
        shutil.copyfile(file, draft / SAVED_FILE)
        copied.append(SAVED_FILE)
        for path in files_named_by(file):
            if (name := Path(os.path.relpath(path, file.parent))).parts[0] == "..":
                lacking.append(str(path))
            else:
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, draft / name)
                copied.append(str(name))
    return copied, lacking


def _is_a_snapshot(folder: Path, source: str) -> bool:
    """A release without snapshots recorded the author's own folder, which may hold anything."""
    return bool(source) and source[:32] in folder.parts[-1] and folder.is_dir()


def _finals(folder: Path, elsewhere: Sequence[str]) -> dict[str, Path]:
    """Return the store of each of this season's finals, by a name for its folder in a backup."""
    finals: dict[str, Path] = {}
    outside = filter(Path.is_file, (Path(place, FILE_NAME) for place in elsewhere))
    for path in (*sorted(folder.glob(f"*/{FILE_NAME}")), *outside):
        with open_store(path) as store:
            if is_contest(store) or any(map(path.samefile, finals.values())):
                continue
        taken = (*finals, "bots", SEASONS, BACKUPS, SAVED_BOTS)
        numbered = (path.parent.name + f"-{n}" * (n > 1) for n in range(1, len(finals) + 3))
        finals[next(name for name in numbered if name not in taken)] = path
    return finals


def automatic_backups(folder: Path) -> dict[Path, float]:
    """Return each with the time at which it was made, with the latest last."""
    found = (each for each in folder.glob(f"{BACKUPS}/*") if re.fullmatch(r"[\dT-]+Z", each.name))
    return {each: calendar.timegm(time.strptime(each.name, _NAME)) for each in sorted(found)}


@lru_cache(maxsize=10_000)
def _size_of_backup(folder: Path) -> int:
    """A backup never changes, and an open page of the host's asks for this every few seconds."""
    return size_of(folder)


class Backups:
    """Makes one whenever it is due, and deletes the oldest."""

    def __init__(self, folder: Path, settings: ContestSettings) -> None:
        self._folder, self._settings = folder.resolve(), settings
        self.problem = ""
        """Why the latest one failed, if it did."""
        self._began, self._first_size = time.monotonic(), size_of(self._folder / FILE_NAME)

    def seconds_until_full(self) -> float:
        """Return how long the disk will have room for the store, one backup and the next.

        The growth since the server started is carried on. In its first hour, the ladder's pace is.
        """
        settings, size = self._settings, size_of(self._folder / FILE_NAME)
        growth = settings.games_per_minute / 60 * _BYTES_A_GAME
        if (seconds := time.monotonic() - self._began) > 3600:
            growth = (size - self._first_size) / seconds
        room, copies = shutil.disk_usage(self._folder).free - LEAST_FREE, 0
        if settings.backup_every:
            copies = 2
            room += sum(map(_size_of_backup, automatic_backups(self._folder))) - copies * size
        return max(room, 0) / (growth * (1 + copies)) if growth > 0 else math.inf

    async def run(self) -> None:
        if not (every := self._settings.backup_every):
            await trio.sleep_forever()
        (place := self._folder / BACKUPS).mkdir(0o700, exist_ok=True)
        while True:
            # The first is due one interval after the folder was made.
            last = max(automatic_backups(self._folder).values(), default=place.stat().st_mtime)
            await trio.sleep(min(max(last + every - time.time(), 0), every))
            try:
                await self._make_one(place)
                self.problem = ""
            except (Failure, OSError) as error:
                self.problem = str(error)
                log.error("the backup failed: %s", error)
                await trio.sleep(min(every, RETRY_SECONDS))

    async def _make_one(self, place: Path) -> None:
        await trio.to_thread.run_sync(self._make_room, place)
        out = place / time.strftime(_NAME, time.gmtime())
        # It is a process of its own, so that a large copy never holds up a stop.
        if problem := (await run_command("contest", "backup", self._folder, "--out", out))[1]:
            raise Failure(problem)
        for old in [*automatic_backups(self._folder)][: -self._settings.backups_kept]:
            await trio.to_thread.run_sync(shutil.rmtree, old)

    def _make_room(self, place: Path) -> None:
        """On a disk that is filling up the oldest go early, but never the latest."""
        remove_drafts(place)
        kept = [*automatic_backups(self._folder)]
        needed = max(map(size_of, [self._folder / FILE_NAME, *kept[-1:]]))
        while shutil.disk_usage(place).free < needed + LEAST_FREE:
            if len(kept) < 2:
                raise Failure(f"the disk has no room for another {text.size(needed)}")
            shutil.rmtree(kept.pop(0))
