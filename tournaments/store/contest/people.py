"""Entrants and the members of teams. Tokens and sessions are stored only as hashes."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass

from tournaments.store.editor import Editor

SESSION_SECONDS = 30 * 86_400
_SESSIONS_EACH = 20
_HOST = " the host"
"""In place of a person in a session. Nobody's name starts with a space."""


@dataclass(frozen=True)
class Person:
    """Or a team, which has no token of its own."""

    name: str
    token_hash: str | None
    team: str | None
    columns: Mapping[str, str]
    extension: float | None

    @property
    def entrant(self) -> str:
        """Whose bot they work on."""
        return self.team or self.name


class PeopleStore(Editor):
    def _people(self, where: str, *values: object) -> list[Person]:
        query = f"SELECT name, token_hash, team, columns, extension FROM entrants WHERE {where}"
        found = self._db.execute(f"{query} ORDER BY name", values)
        return [Person(**{**row, "columns": json.loads(row["columns"])}) for row in found]

    def people(self) -> dict[str, Person]:
        return {person.name: person for person in self._people("1")}

    def person(self, name: str) -> Person | None:
        return next(iter(self._people("name = ?", name)), None)

    def members(self, team: str) -> list[Person]:
        return self._people("team = ?", team)

    def add_person(self, name: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO entrants (name) VALUES (?)", (name,))

    def _set(self, name: str, column: str, value: object) -> None:
        self._db.execute(f"UPDATE entrants SET {column} = ? WHERE name = ?", (value, name))

    def set_token(self, name: str, hashed: str | None) -> None:
        self._set(name, "token_hash", hashed)
        self._db.execute("DELETE FROM sessions WHERE entrant = ?", (name,))

    def set_team(self, name: str, team: str | None) -> None:
        self._set(name, "team", team)

    def set_columns(self, name: str, columns: Mapping[str, str]) -> None:
        self._set(name, "columns", json.dumps(columns))

    def set_extension(self, entrant: str, until: float | None) -> None:
        self._set(entrant, "extension", until)

    def set_host_token(self, hashed: str) -> None:
        self.set_fact("host_token", hashed)
        self._db.execute("DELETE FROM sessions WHERE entrant = ?", (_HOST,))

    def person_with_token(self, hashed: str) -> Person | None:
        return next(iter(self._people("token_hash = ?", hashed)), None)

    def open_session(self, person: Person | None, hashed: str) -> None:
        """With no person, it is the host's."""
        name = person.name if person else _HOST
        self._insert("sessions", "hash, entrant, created", [(hashed, name, time.time())])
        query = """DELETE FROM sessions WHERE hash IN (
            SELECT hash FROM sessions WHERE entrant = ? ORDER BY created DESC LIMIT -1 OFFSET ?)"""
        self._db.execute(query, (name, _SESSIONS_EACH))

    def close_session(self, hashed: str) -> None:
        self._db.execute("DELETE FROM sessions WHERE hash = ?", (hashed,))

    def _session(self, hashed: str) -> str:
        query = "SELECT entrant FROM sessions WHERE hash = ? AND created > ?"
        return str(self._value(query, hashed, time.time() - SESSION_SECONDS) or "")

    def person_with_session(self, hashed: str) -> Person | None:
        return self.person(self._session(hashed))

    def is_hosts_session(self, hashed: str) -> bool:
        return self._session(hashed) == _HOST
