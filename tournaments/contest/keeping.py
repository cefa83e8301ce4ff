"""A contest's folder: taking it up to serve it, and copying it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tournaments.files.contest import Settings
from tournaments.model.errors import InputError
from tournaments.model.setup import Tournament
from tournaments.store import database
from tournaments.store.contest import ContestStore, is_contest, reading
from tournaments.store.database import FILE_NAME
from tournaments.store.reader import open_store
from tournaments.store.writer import Writer, open_writer

SAVED_FILE = "contest.toml"
_LIVE = ("opens", "closes", "join_code")
_FIXED = ("game", "seats", "games", "rules", "rank_by")


@contextmanager
def open_to_serve(
    tournament: Tournament, settings: Settings, folder: Path
) -> Iterator[Writer[ContestStore]]:
    """Create the store or check it, and bring in the file's bots and limits."""
    if not (folder / FILE_NAME).exists():
        ContestStore.create(folder / FILE_NAME, tournament.setup, ContestStore.add_contest_tables)
    with reading(folder) as store:
        store.check_soundness()
        _check_same(tournament, store)

    def take_up(store: ContestStore) -> None:
        store.upgrade()
        # The host may have changed these on the site since, so only the file's changes count.
        given, before = {key: getattr(settings, key) for key in _LIVE}, store.fact("given") or {}
        for key in (key for key in _LIVE if given[key] != before.get(key)):
            store.set_fact(key, given[key])
        store.set_fact("given", given)
        store.set_fact("title", settings.title)
        store.set_fact("sources", [bot.to_json() for bot in tournament.bots])
        for bot in tournament.bots:
            store.enrol(bot.name, bot.name, bot.entry)
        store.set_setup(tournament.setup.as_begun(store.setup))
        store.set_fact("file", str(tournament.private[0]))
        store.reveal()  # What an interrupted block still lacked will never be played.

    with open_writer(folder / FILE_NAME, ContestStore) as writer:
        writer.change_now(take_up)
        yield writer


def _check_same(tournament: Tournament, store: ContestStore) -> None:
    folder, setup = store.path.parent, tournament.setup.as_begun(store.setup)
    for name in _FIXED:
        if (before := getattr(store.setup, name)) != getattr(setup, name):
            raise InputError(
                f"{folder} holds a different contest: its `{name}` is {before!r}. It has been "
                "left as it is. Choose another --out folder."
            )
    entries = {each.name: each.entry for each in store.entries()}
    entries |= dict.fromkeys(store.people(), "an entrant")
    for bot in tournament.bots:
        if entries.get(bot.name, bot.entry) != bot.entry:
            raise InputError(
                f"in {folder}, {bot.name!r} is {entries[bot.name]}. Choose another name."
            )


def file_of(store: ContestStore) -> Path:
    """The file that it was last served with, or else a backup's copy of that."""
    file, saved = Path(store.fact("file")), store.path.parent / SAVED_FILE
    return saved if saved.is_file() and not file.is_file() else file


def back_up(folder: Path, destination: Path) -> list[str]:
    """The names of what was copied beside the store, which comes last and so marks a whole copy."""
    if (destination / FILE_NAME).exists():
        raise InputError(f"{destination} already holds a store. Choose a new folder.")
    with reading(folder) as store:
        source, file = store.path, file_of(store)
        elsewhere = [Path(place, FILE_NAME) for place in store.fact("finals") or ()]
    finals: dict[str, Path] = {}
    for path in (*sorted(source.parent.glob(f"*/{FILE_NAME}")), *filter(Path.is_file, elsewhere)):
        if not _is_a_backup(path) and not any(map(path.samefile, finals.values())):
            names = (path.parent.name + f"-{n}" * (n > 1) for n in range(1, len(finals) + 3))
            finals[next(name for name in names if name not in (*finals, "bots"))] = path
    for name in (*finals, SAVED_FILE):
        taken = destination / name
        if taken.is_file() or (taken / FILE_NAME).exists():
            raise InputError(
                f"{taken} is in the way, and has been left as it is. Choose a new folder."
            )
    destination.mkdir(parents=True, exist_ok=True)
    for name, path in finals.items():
        (destination / name).mkdir(exist_ok=True)
        database.copy(path, destination / name / FILE_NAME)
    if file.is_file():
        (destination / SAVED_FILE).touch(0o600)  # It can hold the seed.
        shutil.copyfile(file, destination / SAVED_FILE)
    database.copy(source, destination / FILE_NAME)
    return [*finals, *[SAVED_FILE] * file.is_file()]


def _is_a_backup(path: Path) -> bool:
    with open_store(path) as store:
        return is_contest(store)
