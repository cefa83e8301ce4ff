"""A contest's folder: taking it up to serve it, and copying it."""

import glob
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from tournaments.config.contest import read_contest
from tournaments.execution.earlier_releases import as_begun
from tournaments.execution.field_changes import is_stored_as
from tournaments.model.bots import Program
from tournaments.model.errors import InputError
from tournaments.model.setup import ContestSettings
from tournaments.model.tournament import Tournament
from tournaments.platform.writing import writing_folder
from tournaments.store import database
from tournaments.store.contest import SEASONS, ContestStore, is_contest, reading
from tournaments.store.database import FILE_NAME
from tournaments.store.reader import open_store
from tournaments.store.writer import Writer, open_writer

SAVED_FILE = "contest.toml"
_LIVE = ("opens", "closes", "join_code")
_FIXED = ("game", "seats", "games", "rules", "rank_by")


@contextmanager
def open_to_serve(
    tournament: Tournament, settings: ContestSettings, folder: Path
) -> Iterator[Writer[ContestStore]]:
    """Create the store or check it, and bring in the file's bots and limits."""
    if not (folder / FILE_NAME).exists():
        ContestStore.create(folder / FILE_NAME, tournament.setup, ContestStore.add_contest_tables)
    with reading(folder) as store:
        store.check_soundness()
        _check_same(tournament, store)

    with open_writer(folder / FILE_NAME, ContestStore) as writer:
        writer.change_now(lambda store: apply_file(store, tournament, settings))
        yield writer


def apply_file(store: ContestStore, tournament: Tournament, settings: ContestSettings) -> None:
    """Bring the file's bots, limits and times into the store."""
    store.upgrade()
    # The host may have changed these on the site since, so only the file's changes count.
    given, before = {key: getattr(settings, key) for key in _LIVE}, store.facts.given
    for key in (key for key in _LIVE if given[key] != before.get(key)):
        setattr(store.facts, key, given[key])
    store.facts.given = given
    store.facts.title = settings.title
    store.facts.sources = [bot.to_json() for bot in tournament.bots if isinstance(bot, Program)]
    for bot in tournament.bots:
        store.ladder.enrol(bot.name, bot.name, bot.entry, bot.program_hash)
    store.set_setup(as_begun(tournament.setup, store.setup))
    store.facts.file = str(tournament.private[0])
    store.reveal()  # What an interrupted block still lacked will never be played.


def read_this_season(file: Path, folder: Path) -> tuple[Tournament, ContestSettings]:
    """Read the file, under the rules of any season that the host has started on the site."""
    if not (folder / FILE_NAME).exists():
        return read_contest(file)
    with reading(folder) as store:
        return read_contest(file, store.facts.changes)


def _check_same(tournament: Tournament, store: ContestStore) -> None:
    folder, setup = store.path.parent, as_begun(tournament.setup, store.setup)
    for name in _FIXED:
        if (before := store.setup.keys()[name]) != setup.keys()[name]:
            raise InputError(
                f"{folder} holds a different contest: its `{name}` is {before!r}. It has been "
                "left as it is. To keep its people and bots under this file's rules, start a "
                f"season with `croupier contest season {folder} FILE`. Or choose another --out."
            )
    entries, people = {e.name: e for e in store.entries()}, store.people.all(removed_too=True)
    for bot in tournament.bots:
        if bot.name in people or (bot.name in entries and entries[bot.name].entry != bot.entry):
            what = "an entrant" if bot.name in people else entries[bot.name].entry
            raise InputError(f"in {folder}, {bot.name!r} is {what}. Choose another name.")
        if bot.name in entries and not is_stored_as(bot, entries[bot.name]):
            raise InputError(
                f"the files of {bot.name} have changed since it joined the ladder in {folder}, and "
                "one rating must be of one program. Put them back, or give it a new name."
            )


def file_of(store: ContestStore) -> Path:
    """Return the file that it was last served with, or else a backup's copy of that."""
    file, saved = Path(store.facts.file), store.path.parent / SAVED_FILE
    return saved if saved.is_file() and not file.is_file() else file


def back_up(folder: Path, destination: Path, force: bool = False) -> list[str]:
    """Copy a contest, and return the names of what was copied beside its store."""
    with reading(folder) as store:
        source, file = store.path, file_of(store)
        elsewhere = [Path(place, FILE_NAME) for place in store.facts.finals or ()]
    finals: dict[str, Path] = {}
    for path in (*sorted(source.parent.glob(f"*/{FILE_NAME}")), *filter(Path.is_file, elsewhere)):
        if not _is_a_backup(path) and not any(map(path.samefile, finals.values())):
            numbered = (path.parent.name + f"-{n}" * (n > 1) for n in range(1, len(finals) + 3))
            finals[next(name for name in numbered if name not in (*finals, "bots", SEASONS))] = path
    stores = {Path(name, FILE_NAME): path for name, path in finals.items()} | {
        Path(FILE_NAME): source
    }
    for path in source.parent.glob(f"{SEASONS}/**/{FILE_NAME}"):
        stores[path.relative_to(source.parent)] = path
    names = [*stores, Path(SAVED_FILE)]
    originals = {path.resolve() for path in (*stores.values(), file)}
    if any((destination / name).resolve() in originals for name in names):
        raise InputError(f"{destination} holds the contest itself. Choose another folder.")

    def has_room(folder: Path) -> bool:
        """Say whether the backup can go into this folder.

        An earlier backup is in the way, since it may have been restored and served since.
        """
        return not any((folder / name).exists() for name in names)

    journals = [f"{glob.escape(str(name))}-*" for name in stores]
    in_use = (destination / FILE_NAME).exists() and force
    with (
        database.sole_runner(destination) if in_use else nullcontext(),
        writing_folder(destination, has_room, force, private=True, outdated=journals) as draft,
    ):
        for name, path in stores.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            database.copy(path, draft / name)
        if not file.is_file():
            return list(finals)
        (draft / SAVED_FILE).touch(0o600)  # It can hold the seed.
        shutil.copyfile(file, draft / SAVED_FILE)
        return [*finals, SAVED_FILE]


def _is_a_backup(path: Path) -> bool:
    with open_store(path) as store:
        return is_contest(store)
