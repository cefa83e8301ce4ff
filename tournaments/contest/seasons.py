"""Ends a contest's season and starts the next, with the same people and bots.

The ladder must be at rest for that. So a change is first asked for in the store, and is then made
by whoever holds the contest's folder: the server if there is one, and otherwise the command.
"""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tournaments.contest import recess
from tournaments.contest.keeping import take_up
from tournaments.contest.results import places_of_finals
from tournaments.files.contest import read_contest
from tournaments.model.errors import Failure, InputError
from tournaments.model.setup import Tournament
from tournaments.platform.writing import writing_folder
from tournaments.running import runner
from tournaments.store import database
from tournaments.store.contest import SEASONS, ContestStore, changing, reading
from tournaments.store.database import FILE_NAME

_PATIENCE = 300
"""Seconds for which the command waits for a server."""
_OF_THE_LAST_SEASON = (
    "closed",
    "opens",
    "closes",
    "final",
    "finals",
    "final_problem",
    "season_wanted",
)


def check_file(folder: Path, file: Path, changes: Mapping[str, Any]) -> Tournament:
    """Raise `InputError` unless a season could be served from this file."""
    tournament, _ = read_contest(file, changes)
    runner.confine(tournament.bots, [*tournament.private, folder], sandbox=True, here=False)
    return tournament


def ask_for_season(store: ContestStore, who: str, file: Path, changes: Mapping[str, Any]) -> None:
    """`changes` override the file's game, seats, rules and title. Call `check_file` first."""
    if store.fact("final_wanted") or recess.is_called(store.path.parent):
        raise InputError("a final is being played. Start the new season when it is over.")
    for bot in read_contest(file, changes)[0].bots:
        if bot.name in store.people(removed_too=True):
            raise InputError(f"{bot.name!r} is an entrant. Give the file's bot another name.")
    store.set_fact("season_wanted", {"who": who, "file": str(file.resolve()), "changes": changes})


def is_wanted(folder: Path) -> bool:
    if not (folder / FILE_NAME).exists():
        return False
    with reading(folder) as store:
        return bool(store.fact("season_wanted"))


def begin_season(folder: Path) -> Path:
    """Make the change that was asked for, and return the new season's file.

    The caller holds the folder's lock. If it is cut off, calling it again finishes the change.
    """
    with changing(folder) as store:
        store.reveal()  # What the ladder's last blocks still lacked will never be played.
        wanted, finals = store.fact("season_wanted"), places_of_finals(store)
        archive = folder / SEASONS / str(store.season)
    try:
        tournament, settings = read_contest(Path(wanted["file"]), wanted["changes"])
        with writing_folder(archive, force=True, private=True) as draft:
            database.copy(folder / FILE_NAME, draft / FILE_NAME)
    except Failure:  # The old season goes on.
        with changing(folder) as store:
            store.set_fact("season_wanted", None)
        raise
    for place in (place for place in finals if place.parent == folder):
        place.rename(archive / place.name)
    with changing(folder) as store:
        for name in _OF_THE_LAST_SEASON:
            store.set_fact(name, None)
        if not wanted["changes"]:  # A new file's times count, even if they are the old ones.
            store.set_fact("given", {"join_code": (store.fact("given") or {}).get("join_code")})
        store.set_fact("changes", wanted["changes"])
        store.begin_season(tournament.setup)
        take_up(store, tournament, settings)
        store.note_action(wanted["who"], f"started season {store.season}")
    return Path(wanted["file"])


def change_season(folder: Path, who: str, file: Path) -> int:
    """For the command. It returns the new season's number, once that season has begun."""
    check_file(folder, file, {})
    with changing(folder) as store:
        ask_for_season(store, who, file, {})
        folder, number = store.path.parent, store.season + 1
    deadline = time.monotonic() + _PATIENCE
    while is_wanted(folder) and time.monotonic() < deadline:
        with database.locked(folder) as nobody_serves:
            if nobody_serves and is_wanted(folder):
                begin_season(folder)
        time.sleep(0.2)
    with reading(folder) as store:
        if store.season != number:
            raise Failure("the server has not started the new season. Its log says why.")
    return number
