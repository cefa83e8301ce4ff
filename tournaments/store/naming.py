"""Reads a store for an output, under the names that the host, or else the public, may see."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tournaments.model import text
from tournaments.model.errors import Failure
from tournaments.model.people import DisplayNames, Student
from tournaments.model.proof import Amendment, history
from tournaments.store.contest import SEASONS, ContestStore, is_contest, reading
from tournaments.store.database import FILE_NAME
from tournaments.store.reader import Store, open_store


class ShownStore(Store):
    """A view of a store for one audience. Nothing read from it can be checked against a hash."""

    def __init__(self, store: Store, naming: DisplayNames) -> None:
        super().__init__(store.path, store._db)
        self.stored, self.naming = store, naming

    def names(self) -> dict[int, str]:
        return {bot: self.naming.shown(name) for bot, name in self.stored_names().items()}

    def amendments(self) -> list[Amendment]:
        return [replace(e, bot=self.naming.shown(e.bot)) for e in self.stored.amendments()]

    def history(self) -> list[str]:
        """Return a sentence for each change that was made after play began."""
        changes = history(self.setup, self.stretches(), self.naming.shown)
        return [*changes, *map(str, self.amendments())]

    def has_real_names(self) -> bool:
        """Say whether its hashes cover a name that the public may not see."""
        return any(map(self.naming.is_exposed, self.stored_names().values()))

    def struck_bots(self) -> list[int]:
        """Return the bots of disqualified entrants."""
        return [bot for bot, name in self.stored_names().items() if self.naming.is_struck(name)]


class ShownContest(ShownStore, ContestStore):
    """The same view of a contest's store."""


@contextmanager
def open_shown(
    place: Path, public: bool = False, naming: DisplayNames | None = None
) -> Iterator[ShownStore]:
    """Work like `open_store`. The names are looked up, unless `naming` gives them."""
    with open_store(place) as store:
        yield ShownStore(store, naming or display_names_of(store, public))


@contextmanager
def reading_shown(folder: Path, naming: DisplayNames) -> Iterator[ShownContest]:
    with reading(folder) as store:
        yield ShownContest(store, naming)


def display_names_of(store: Store, public: bool) -> DisplayNames:
    return names_of_people(store, public).with_versions(store.setup.versions())


def names_of_people(store: Store, public: bool) -> DisplayNames:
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
    """An earlier season keeps its own disqualifications, and follows today's names."""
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
    exposed = {s.bot for s in students if s.bot and not re.fullmatch(r"Entrant \d+", s.bot)}
    by_source = sorted(store.entries(), key=lambda entry: entry.source)
    named = (entry.name for entry in by_source if entry.name in exposed)
    neutral = {name: f"Entrant {number}" for number, name in enumerate(named, 1)}
    chosen = {s.bot: text.as_seen(s.display) for s in students if s.bot and s.display}
    uses = Counter(name.casefold() for name in (*chosen.values(), *store.setup.bots))
    unique = {bot: name for bot, name in chosen.items() if name and uses[name.casefold()] == 1}
    return DisplayNames(neutral | unique, exposed=frozenset(exposed))
