"""What a contest keeps beside its games: its record, its news, private matches and sittings."""

import json
import time
from typing import Any, NamedTuple

from tournaments.store.editor import Editor

TRIALS_EACH = 5
MAX_SITTINGS = 5_000


class Action(NamedTuple):
    id: int
    time: float
    who: str
    what: str


class Announcement(NamedTuple):
    id: int
    time: float
    text: str


class Trial(NamedTuple):
    """A private match."""

    id: int
    entrant: str
    time: float
    version: int
    rival: str
    """A house bot's name, or another version's number."""
    outcome: str | None


class NotesStore(Editor):
    def note_action(self, who: str, what: str) -> None:
        self._insert("actions", "time, who, what", [(time.time(), who, what)])

    def actions(self, before: int, count: int) -> list[Action]:
        query = "SELECT * FROM actions WHERE id < ? ORDER BY id DESC LIMIT ?"
        return [Action(**row) for row in self._db.execute(query, (before, count))]

    def announcements(self) -> list[Announcement]:
        query = "SELECT * FROM announcements ORDER BY id DESC"
        return [Announcement(**row) for row in self._db.execute(query)]

    def announce(self, text: str) -> None:
        self._insert("announcements", "time, text", [(time.time(), text)])

    def withdraw(self, announcement: int) -> None:
        self._db.execute("DELETE FROM announcements WHERE id = ?", (announcement,))

    def trials(self, entrant: str | None = None) -> list[Trial]:
        """Newest first."""
        query = "SELECT * FROM trials WHERE entrant = coalesce(?, entrant) ORDER BY id DESC"
        return [Trial(**row) for row in self._db.execute(query, (entrant,))]

    def add_trial(self, entrant: str, version: int, rival: str) -> None:
        row = (entrant, time.time(), version, rival)
        self._insert("trials", "entrant, time, version, rival", [row])
        for old in self.trials(entrant)[TRIALS_EACH:]:
            self._db.execute("DELETE FROM trials WHERE id = ?", (old.id,))

    def end_trial(self, trial: Trial, outcome: str) -> None:
        self._db.execute("UPDATE trials SET outcome = ? WHERE id = ?", (outcome, trial.id))

    def sitting(self, key: str) -> Any:
        return json.loads(self._value("SELECT json FROM sittings WHERE key = ?", key) or "null")

    def sittings_of(self, visitor: str) -> list[tuple[str, float, Any]]:
        query = "SELECT key, time, json FROM sittings WHERE visitor = ? ORDER BY time DESC LIMIT 5"
        found = self._db.execute(query, (visitor,))
        return [(row["key"], row["time"], json.loads(row["json"])) for row in found]

    def keep_sitting(self, key: str, visitor: str, kept: object) -> None:
        """The one that has been idle longest makes way."""
        query = """INSERT INTO sittings (key, visitor, time, json) VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET time = excluded.time, json = excluded.json"""
        self._db.execute(query, (key, visitor, time.time(), json.dumps(kept)))
        if self._value("SELECT count(*) FROM sittings") > MAX_SITTINGS:
            self._db.execute("DELETE FROM sittings WHERE time = (SELECT min(time) FROM sittings)")
