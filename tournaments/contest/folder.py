"""A contest's folder: taking it up to serve it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tournaments.config.contest import read_contest
from tournaments.execution.earlier_releases import as_begun, with_earlier_hashes
from tournaments.execution.field_changes import is_stored_as
from tournaments.model.bots import Program
from tournaments.model.errors import InputError
from tournaments.model.setup import ContestSettings
from tournaments.model.tournament import Tournament
from tournaments.store.contest import ContestStore, reading
from tournaments.store.database import BACKUPS, FILE_NAME
from tournaments.store.writer import Writer, open_writer

SAVED_FILE = "contest.toml"
_LIVE = ("opens", "closes", "join_code")
_FIXED = ("game", "seats", "games", "rules", "rank_by")


def with_snapshots(tournament: Tournament, folder: Path, private: Sequence[Path]) -> Tournament:
    """Return the contest with its file's own bots as they are now."""
    hashes = {}
    if (folder / FILE_NAME).exists():
        with reading(folder) as store:
            hashes = {entry.name: entry.source for entry in store.entries()}
    private = [*tournament.private, folder, *private]
    bots = with_earlier_hashes(tournament.bots, tournament.setup, private, hashes)
    return replace(tournament, bots=bots)


@contextmanager
def open_to_serve(
    tournament: Tournament, settings: ContestSettings, folder: Path
) -> Iterator[Writer[ContestStore]]:
    """Create the store or check it, and bring in the file's bots and limits."""
    if (above := folder.resolve().parent).name == BACKUPS and (above.parent / FILE_NAME).exists():
        raise InputError(f"backups in {above} are deleted in turn. Serve a copy of this one.")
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
