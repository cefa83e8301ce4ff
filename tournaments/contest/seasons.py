"""Ends a contest's season and starts the next, with the same people and bots.

The ladder must be at rest for that. So a change is first asked for in the store, and is then made
by whoever holds the contest's folder: the server if there is one, and otherwise the command.
"""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tournaments.bots.preparing import take_snapshots
from tournaments.config.contest import read_contest
from tournaments.contest.finals.results import places_of_finals
from tournaments.contest.folder import apply_file
from tournaments.contest.ladder import pausing
from tournaments.model.errors import Failure, InputError
from tournaments.model.tournament import Tournament
from tournaments.platform.locks import locked
from tournaments.platform.writing import writing_folder
from tournaments.store import database
from tournaments.store.contest import SEASONS, ContestStore, changing, reading
from tournaments.store.database import FILE_NAME

_PATIENCE = 300
"""Seconds for which the command waits for a server."""


def check_file(folder: Path, file: Path, changes: Mapping[str, Any]) -> Tournament:
    """Raise `InputError` unless a season could be served from this file."""
    tournament, _ = read_contest(file, changes)
    take_snapshots(tournament.bots, tournament.setup, [*tournament.private, folder])
    return tournament


def ask_for_season(store: ContestStore, who: str, file: Path, changes: Mapping[str, Any]) -> None:
    """`changes` override the file's game, seats, rules and title. Call `check_file` first."""
    if store.facts.final_wanted or pausing.is_requested(store.path.parent):
        raise InputError("a final is being played. Start the new season when it is over.")
    for bot in read_contest(file, changes)[0].bots:
        if bot.name in store.people.all(removed_too=True):
            raise InputError(f"{bot.name!r} is an entrant. Give the file's bot another name.")
    store.facts.season_wanted = {"who": who, "file": str(file.resolve()), "changes": changes}


def is_wanted(folder: Path) -> bool:
    if not (folder / FILE_NAME).exists():
        return False
    with reading(folder) as store:
        return bool(store.facts.season_wanted)


def begin_season(folder: Path) -> Path:
    """Make the change that was asked for, and return the new season's file.

    The caller holds the folder's lock. If it is cut off, calling it again finishes the change.
    """
    with changing(folder) as store:
        store.reveal()  # What the ladder's last blocks still lacked will never be played.
        wanted, finals = store.facts.season_wanted, places_of_finals(store)
        assert wanted
        archive = folder / SEASONS / str(store.facts.season)
    try:
        tournament, settings = read_contest(Path(wanted["file"]), wanted["changes"])
        with writing_folder(archive, force=True, private=True) as draft:
            database.copy(folder / FILE_NAME, draft / FILE_NAME)
    except Failure:  # The old season goes on.
        with changing(folder) as store:
            store.facts.season_wanted = None
        raise
    for place in (place for place in finals if place.parent == folder):
        place.rename(archive / place.name)
    with changing(folder) as store:
        store.facts.forget_season()
        if not wanted["changes"]:  # A new file's times count, even if they are the old ones.
            store.facts.given = {"join_code": (store.facts.given).get("join_code")}
        store.facts.changes = wanted["changes"]
        store.begin_season(tournament.setup)
        apply_file(store, tournament, settings)
        store.actions.add(wanted["who"], f"started season {store.facts.season}")
    return Path(wanted["file"])


def change_season(folder: Path, who: str, file: Path) -> int:
    """Start a new season from the command line, and return its number once it has begun."""
    check_file(folder, file, {})
    with changing(folder) as store:
        ask_for_season(store, who, file, {})
        folder, number = store.path.parent, store.facts.season + 1
    deadline = time.monotonic() + _PATIENCE
    while is_wanted(folder) and time.monotonic() < deadline:
        with locked(folder) as nobody_serves:
            if nobody_serves and is_wanted(folder):
                begin_season(folder)
        time.sleep(0.2)
    with reading(folder) as store:
        if store.facts.season != number:
            raise Failure("the server has not started the new season. Its log says why.")
    return number
