"""Games that count for nothing: entrants' private matches, and people's matches at the seat."""

import json
import time
from collections.abc import Sequence
from typing import NamedTuple

from tournaments.store.repository import Repository

PRIVATE_MATCHES_EACH = 5
MAX_GUEST_MATCHES = 5_000


class PrivateMatch(NamedTuple):
    """A private match."""

    id: int
    entrant: str
    time: float
    version: int
    rival: str
    """A house bot's name, or another version's number."""
    outcome: str | None


class PrivateMatchQueue(Repository):
    def all(self, entrant: str | None = None) -> list[PrivateMatch]:
        """Return them all, or one entrant's, newest first."""
        query = "SELECT * FROM trials WHERE entrant = coalesce(?, entrant) ORDER BY id DESC"
        return [PrivateMatch(**row) for row in self._db.execute(query, (entrant,))]

    def add(self, entrant: str, version: int, rival: str) -> None:
        row = (entrant, time.time(), version, rival)
        self._insert("trials", "entrant, time, version, rival", [row])
        for old in self.all(entrant)[PRIVATE_MATCHES_EACH:]:
            self._db.execute("DELETE FROM trials WHERE id = ?", (old.id,))

    def finish(self, match: PrivateMatch, outcome: str) -> None:
        self._db.execute("UPDATE trials SET outcome = ? WHERE id = ?", (outcome, match.id))


class SavedMatch(NamedTuple):
    """A person's match at the seat, as it is kept between requests."""

    rival: str
    version: int | None
    """The submission that plays the other seats, if one does."""
    secret: str
    history: Sequence[str]
    over: bool


class GuestMatches(Repository):
    def get(self, key: str) -> SavedMatch | None:
        stored = self._value("SELECT json FROM sittings WHERE key = ?", key)
        return SavedMatch(**json.loads(stored)) if stored else None

    def of_visitor(self, visitor: str) -> list[tuple[str, float, SavedMatch]]:
        """Return the key, the time and the match, for the latest few of one browser."""
        query = "SELECT key, time, json FROM sittings WHERE visitor = ? ORDER BY time DESC LIMIT 5"
        found = self._db.execute(query, (visitor,))
        return [(row["key"], row["time"], SavedMatch(**json.loads(row["json"]))) for row in found]

    def save(self, key: str, visitor: str, match: SavedMatch) -> None:
        """Save a match. The one that has been idle longest makes way."""
        query = """INSERT INTO sittings (key, visitor, time, json) VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET time = excluded.time, json = excluded.json"""
        self._db.execute(query, (key, visitor, time.time(), json.dumps(match._asdict())))
        if self._value("SELECT count(*) FROM sittings") > MAX_GUEST_MATCHES:
            self._db.execute("DELETE FROM sittings WHERE time = (SELECT min(time) FROM sittings)")
