"""Reads several runs as one, by copying their games into a store that lasts for one command."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import groupby, islice
from pathlib import Path

from referee.engine.records import Record
from tournaments.model.errors import InputError
from tournaments.model.formats import COMBINED, Format
from tournaments.model.people import version_name
from tournaments.model.proof import Entry
from tournaments.model.setup import MAX_BOTS, Setup
from tournaments.model.stretches import Stretch, stretch_of
from tournaments.records.publishing import Evidence, is_published, open_evidence
from tournaments.records.sound_formats import has_sound_format
from tournaments.store.database import FILE_NAME
from tournaments.store.editor import Editor
from tournaments.store.naming import names_of_people
from tournaments.store.reader import open_store
from tournaments.store.rows import to_row
from tournaments.store.unplayed import open_records

MAX_RUNS = 200
_ROWS_AT_ONCE = 2_000


@dataclass(frozen=True)
class _Run:
    place: Path
    setup: Setup
    stretches: Sequence[Stretch]
    programs: dict[str, Entry]
    """Which program played under each name."""
    records: Iterator[Record]


@contextmanager
def as_one_store(places: Sequence[Path], public: bool = False) -> Iterator[Path]:
    """Yield the folder of a store with the games of these folders and published files."""
    if len(places) == 1 and not is_published(places[0]):
        yield places[0]
        return
    if not 0 < len(places) <= MAX_RUNS:
        raise InputError(f"give from 1 to {MAX_RUNS} folders or published files")
    with tempfile.TemporaryDirectory(prefix="croupier-") as folder:
        if len(places) == 1 and _copy_whole(places[0], Path(folder, FILE_NAME)):
            yield Path(folder)
            return
        with ExitStack() as stack:
            runs = [stack.enter_context(_open(place, public)) for place in places]
            for run in runs[1:]:
                _check_alike(runs[0], run)
            names = _version_names(runs)
            setup = replace(runs[0].setup, bots=tuple(names.values()), format=Format(COMBINED))
            setup = replace(setup, sandbox=all(run.setup.sandbox for run in runs))
            Editor.create(Path(folder, FILE_NAME), setup, lambda store: _fill(store, runs, names))
        yield Path(folder)


def _copy_whole(place: Path, path: Path) -> bool:
    """Make a published tournament a store again, with its stages, its rounds and its history.

    Return false for a ladder, which has none of those.
    """

    def fill(store: Editor) -> None:
        for entry in _entries(place, file):
            store.add_bot(entry)
        store.add_stretches(file.stretches)
        store.amend(file.amendments)
        store.facts.paused_after = file.paused_after
        no_times = [0.0] * file.setup.seats
        rows = (to_row(replace(game, thinking=no_times), store.per_match) for game in file.records)
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            store.add_games(batch)

    with open_evidence(place) as file:
        try:
            if not has_sound_format(file.setup):
                raise ValueError("no tournament file gives its schedule")
            if file.setup.format.kind.ends:
                Editor.create(path, file.setup, fill)
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"{place} is damaged: {error}") from None
        return file.setup.format.kind.ends


def _entries(place: Path, file: Evidence) -> list[Entry]:
    """The first published form does not say which programs played."""
    return file.bots or [Entry(bot, str(place), "") for bot in file.setup.bots]


def _by_first_version(
    setup: Setup, entries: Iterable[Entry], shown: Callable[[str], str]
) -> dict[str, Entry]:
    """Return each version's program, under its bot's own name, so that it is numbered afresh."""
    first = {version: bot for bot, own in setup.versions().items() for version in own}
    return {e.name: replace(e, name=shown(first.get(e.name, e.name))) for e in entries}


@contextmanager
def _open(place: Path, public: bool) -> Iterator[_Run]:
    if is_published(place):
        with open_evidence(place) as file:
            programs = _by_first_version(file.setup, _entries(place, file), str)
            yield _Run(place, file.setup, file.stretches, programs, file.records)
        return
    with open_store(place) as store:
        naming = names_of_people(store, public)
        entries = (each.public() for each in store.entries() if not naming.is_struck(each.name))
        programs = _by_first_version(store.setup, entries, naming.shown)
        games = (game for game in open_records(store) if programs.keys() >= set(game.bots))
        yield _Run(place, store.setup, store.stretches(), programs, games)


def _check_alike(first: _Run, other: _Run) -> None:
    def terms(setup: Setup) -> dict[str, object]:
        keys = setup.keys()
        shared = ("game", "game_hash", "seats", "games", "rank_by", "unit", "luck")
        return {key: keys[key] for key in shared}

    expected, found = terms(first.setup), terms(other.setup)
    if expected == found and first.setup.rules != other.setup.rules:
        # An option that a run is too old to have had its default.
        expected, found = {**first.setup.ruleset().rules}, {**other.setup.ruleset().rules}
    for key, value in expected.items():
        if found[key] != value:
            raise InputError(
                f"{first.place} and {other.place} cannot be rated together: `{key}` is "
                f"{value!r:.70} in one and {found[key]!r:.70} in the other"
            )


def _version_names(runs: Sequence[_Run]) -> dict[Entry, str]:
    """Where several programs have played under one name, number them in the order of the runs."""
    programs = list(dict.fromkeys(entry for run in runs for entry in run.programs.values()))
    if len(programs) > 5 * MAX_BOTS:
        raise InputError(
            f"{len(programs):,} versions of bots is over the limit of {5 * MAX_BOTS:,}"
        )
    uses, seen, names = (
        Counter(entry.name for entry in programs),
        Counter[str](),
        dict[Entry, str](),
    )
    for entry in programs:
        seen[entry.name] += 1
        names[entry] = (
            entry.name if uses[entry.name] == 1 else version_name(entry.name, seen[entry.name])
        )
    if len(set(names.values())) < len(names):
        raise InputError("a bot's own name is like that of another's version, such as `mine [v2]`")
    return names


def _fill(store: Editor, runs: Sequence[_Run], names: dict[Entry, str]) -> None:
    for entry, name in names.items():
        store.add_bot(replace(entry, name=name))
    size, blocks, seen, history = store.setup.group_size, 0, set[bytes](), []
    for run in runs:
        own, rows = {bot: names[entry] for bot, entry in run.programs.items()}, []
        stretches: dict[bytes, Stretch] = {}
        for stretch, games in _blocks(run, own):
            content = [stretch.secret, *((g.deal, g.bots, g.hands, tuple(g.moves)) for g in games)]
            if (digest := hashlib.sha256(repr(content).encode()).digest()) in seen:
                continue
            seen.add(digest)
            blocks += 1
            first = stretches.setdefault(stretch.secret, replace(stretch, first_block=blocks))
            stretches[stretch.secret] = replace(first, last_block=blocks, revealed=True)
            for game in games:
                match = (blocks - 1) * size + (game.match - 1) % size + 1
                rows.append(to_row(replace(game, match=match, block=blocks), store.per_match))
            if len(rows) >= _ROWS_AT_ONCE:
                store.add_games(rows)
                rows = []
        store.add_games(rows)
        store.add_stretches(stretches.values())
        shown = {entry.name: names[entry] for entry in run.programs.values()}
        name, has_swiss = run.place.resolve().name, run.setup.format.has_swiss
        history.append({"name": name, "last_block": blocks, "bots": shown, "has_swiss": has_swiss})
    store.facts.runs = history
    store.set_setup(store.setup.with_format(rounds=max(blocks, 1)))


def _blocks(run: _Run, names: dict[str, str]) -> Iterator[tuple[Stretch, list[Record]]]:
    """Yield the games of each block that is public, with its bots' new names."""
    setup, none = run.setup, [0.0] * run.setup.seats
    for block, games in groupby(run.records, lambda record: record.block):
        try:
            renamed = [
                replace(
                    game,
                    bots=tuple(names[bot] for bot in game.bots),
                    thinking=game.thinking or none,
                )
                for game in games
            ]
            stretch = stretch_of(run.stretches, block)
        except LookupError:
            raise InputError(
                f"{run.place} is damaged: block {block} lacks a bot or a secret"
            ) from None
        if stretch.revealed or setup.format.kind.ends:
            yield stretch, renamed
