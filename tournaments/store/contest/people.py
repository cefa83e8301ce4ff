"""People and teams. Each has an id that never changes. Tokens are kept as hashes."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from tournaments.model.people import DisplayNames, first_id, told_apart
from tournaments.store.repository import Repository

Kind = Literal["roster", "invited", "joined", "team"]

_NEUTRAL_ID = re.compile(r"Entrant \d+")
_FIELDS = """name AS id, full_name AS name, display, token_hash, team, columns, extension, struck,
    iif(name IN (SELECT team FROM entrants), 'team', kind) AS kind"""


@dataclass(frozen=True)
class Person:
    """Or a team, which has no token of its own."""

    id: str
    """Their bots play under it, so it is public. Only an earlier release made it from a name."""
    name: str
    """Who they are, which only they, their team and the host see."""
    display: str
    kind: Kind
    token_hash: str | None = None
    team: str | None = None
    """The id of the person's team."""
    columns: Mapping[str, str] = field(default_factory=dict)
    extension: float | None = None
    struck: str | None = None
    """Why they are disqualified, if they are."""

    @property
    def entrant(self) -> str:
        """The id of whoever's bot they work on."""
        return self.team or self.id

    @property
    def is_team(self) -> bool:
        return self.kind == "team"


class People(Repository):
    def _people(self, where: str, *values: object) -> list[Person]:
        query = f"SELECT {_FIELDS} FROM entrants WHERE {where} ORDER BY full_name, entrants.name"
        found = self._db.execute(query, values)
        return [Person(**{**row, "columns": json.loads(row["columns"])}) for row in found]

    def all(self, removed_too: bool = False) -> dict[str, Person]:
        """Return the people and the teams, by id."""
        return {person.id: person for person in self._people("1" if removed_too else "NOT removed")}

    def get(self, key: str) -> Person | None:
        return next(iter(self._people("entrants.name = ? AND NOT removed", key)), None)

    def members(self, team: str) -> list[Person]:
        return self._people("team = ?", team)

    def team_called(self, name: str) -> Person | None:
        """Find a team by the host's name for it, or else by the one that it has chosen."""
        teams = [person for person in self.all().values() if person.is_team]
        known = {each.casefold(): team for team in teams for each in (team.id, team.display)}
        return (known | {team.name.casefold(): team for team in teams}).get(name.casefold())

    def gone(self) -> set[str]:
        """Return the ids of those who have been removed, and of the teams with no members."""
        query = """SELECT name FROM entrants WHERE removed
            OR kind = 'team' AND name NOT IN (SELECT team FROM entrants WHERE team IS NOT NULL)"""
        return {row[0] for row in self._db.execute(query)}

    def labels(self) -> dict[str, str]:
        """Return what the host calls each id: the name, and for a namesake an ID too."""
        people = self.all(removed_too=True).values()
        ids = [first_id(person.columns) or person.id for person in people]
        labels = told_apart([person.name for person in people], ids)
        return {person.id: label for person, label in zip(people, labels, strict=True)}

    def struck(self) -> dict[str, str]:
        query = "SELECT name, struck FROM entrants WHERE struck IS NOT NULL"
        return dict(self._db.execute(query))

    def display_names(self, public: bool) -> DisplayNames:
        people = self.all(removed_too=True).values()
        names = {person.id: person.display for person in people} if public else self.labels()
        exposed = (
            person.id
            for person in people
            if not (
                person.is_team or person.id == person.display or _NEUTRAL_ID.fullmatch(person.id)
            )
        )
        return DisplayNames({}, names, self.struck(), frozenset(exposed), frozenset(self.gone()))

    def add(self, person: Person) -> None:
        row = person.id, person.name, person.display, person.kind, json.dumps(dict(person.columns))
        self._insert("entrants", "name, full_name, display, kind, columns", [row])

    def _set(self, key: str, column: str, value: object) -> None:
        self._db.execute(f"UPDATE entrants SET {column} = ? WHERE name = ?", (value, key))

    def set_name(self, key: str, name: str) -> None:
        self._set(key, "full_name", name)

    def set_display(self, key: str, display: str) -> None:
        self._set(key, "display", display)

    def set_token(self, key: str, hashed: str | None) -> None:
        self._set(key, "token_hash", hashed)
        self._db.execute("DELETE FROM sessions WHERE entrant = ?", (key,))

    def set_team(self, person: Person, team: str | None) -> None:
        if person.team:  # In an older store only its members showed that it is a team.
            self._set(person.team, "kind", "team")
        self._set(person.id, "team", team)

    def set_columns(self, key: str, columns: Mapping[str, str]) -> None:
        self._set(key, "columns", json.dumps(dict(columns)))

    def set_extension(self, entrant: str, until: float | None) -> None:
        self._set(entrant, "extension", until)

    def set_struck(self, entrant: str, reason: str | None) -> None:
        self._set(entrant, "struck", reason)

    def remove(self, person: Person, anonymous: str) -> None:
        """Only their id stays, since the games that were played hold it."""
        self.set_token(person.id, None)
        self.set_team(person, None)
        query = """UPDATE entrants SET removed = 1, full_name = ?1, display = ?1, columns = '{}',
            extension = NULL, chosen = NULL WHERE name = ?2"""
        self._db.execute(query, (anonymous, person.id))

    def with_token(self, hashed: str) -> Person | None:
        return next(iter(self._people("token_hash = ?", hashed)), None)
