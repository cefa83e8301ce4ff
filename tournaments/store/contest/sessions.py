"""Who is signed in to the site. A session is kept as a hash of its cookie."""

import time

from tournaments.store.contest.people import Person
from tournaments.store.repository import Repository

SESSION_SECONDS = 30 * 86_400
_SESSIONS_EACH = 20
_HOST = " the host"
"""This stands for the host in a session. No person's id starts with a space."""


class Sessions(Repository):
    def open(self, person: Person | None, hashed: str) -> None:
        """Open a session. With no person, it is the host's."""
        key = person.id if person else _HOST
        self._insert("sessions", "hash, entrant, created", [(hashed, key, time.time())])
        query = """DELETE FROM sessions WHERE hash IN (
            SELECT hash FROM sessions WHERE entrant = ? ORDER BY created DESC LIMIT -1 OFFSET ?)"""
        self._db.execute(query, (key, _SESSIONS_EACH))

    def close(self, hashed: str) -> None:
        self._db.execute("DELETE FROM sessions WHERE hash = ?", (hashed,))

    def holder(self, hashed: str) -> str:
        """Return the id of the person whose session this is, or nothing if it is not open."""
        query = "SELECT entrant FROM sessions WHERE hash = ? AND created > ?"
        return str(self._value(query, hashed, time.time() - SESSION_SECONDS) or "")

    def is_hosts(self, hashed: str) -> bool:
        return self.holder(hashed) == _HOST

    def close_hosts(self) -> None:
        self._db.execute("DELETE FROM sessions WHERE entrant = ?", (_HOST,))
