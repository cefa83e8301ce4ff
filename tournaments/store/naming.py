"""Opens a store so that its bots have the names that the host, or else the public, may see."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tournaments.model import text
from tournaments.model.errors import Failure
from tournaments.model.people import DisplayNames, Student
from tournaments.store.contest import SEASONS, is_contest, reading
from tournaments.store.database import FILE_NAME
from tournaments.store.reader import Store, open_store


@contextmanager
def open_shown(place: Path, public: bool = False) -> Iterator[Store]:
    """Like `open_store`. Nothing that is read from it can be checked against a hash."""
    with open_store(place) as store:
        store.naming = display_names_of(store, public)
        yield store


def display_names_of(store: Store, public: bool) -> DisplayNames:
    if students := store.students():
        return _public_field(store, students) if public else display_names_for_host(students)
    folder = store.path.resolve().parent
    if is_contest(store):
        return display_names_of_season(folder, public)
    # A final is in its season's folder, or else names the contest's store among its private files.
    private = map(Path, store.facts.private or ())
    for season in (folder.parent, *(path.parent for path in private if path.name == FILE_NAME)):
        with suppress(Failure):
            return display_names_of_season(season, public)
    return DisplayNames()


def display_names_of_season(folder: Path, public: bool) -> DisplayNames:
    """Return an earlier season keeps its own disqualifications, and follows today's names."""
    with reading(folder) as store:
        naming = store.people.display_names(public)
    if folder.parent.name == SEASONS:
        with suppress(Failure), reading(folder.parent.parent) as today:
            return replace(
                naming, entrants={**naming.entrants, **today.people.display_names(public).entrants}
            )
    return naming


def display_names_for_host(students: Sequence[Student]) -> DisplayNames:
    """A team's bot goes by the team's name."""
    names = {student.name for student in students}
    teams = Counter(team for team, _ in {(s.team, s.bot) for s in students if s.bot})

    def owner(student: Student) -> str:
        shared = student.team and teams[student.team] == 1 and student.team not in names
        return student.team if shared else student.name

    return DisplayNames({student.bot: owner(student) for student in students if student.bot})


def _public_field(store: Store, students: list[Student]) -> DisplayNames:
    """Return a display name that two have chosen, or that is another bot's, counts for neither."""
    exposed = {student.bot for student in students if student.bot == student.name}
    by_source = sorted(store.entries(), key=lambda entry: entry.source)
    named = (entry.name for entry in by_source if entry.name in exposed)
    neutral = {name: f"Entrant {number}" for number, name in enumerate(named, 1)}
    chosen = {s.bot: text.as_seen(s.display) for s in students if s.bot and s.display}
    uses = Counter(name.casefold() for name in (*chosen.values(), *store.setup.bots))
    unique = {bot: name for bot, name in chosen.items() if name and uses[name.casefold()] == 1}
    return DisplayNames(neutral | unique, exposed=frozenset(exposed))
