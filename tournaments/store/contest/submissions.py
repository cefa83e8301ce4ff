"""Entrants' uploads. Each is a version of their bot."""

import time
from dataclasses import dataclass

from tournaments.model.errors import InputError
from tournaments.store.repository import Repository


@dataclass(frozen=True)
class Submission:
    id: int
    entrant: str
    version: int
    created: float
    status: str
    output: str

    @property
    def name(self) -> str:
        return f"{self.entrant} v{self.version}"


class Submissions(Repository):
    """Every list has the newest first."""

    def _submissions(self, where: str, *values: object) -> list[Submission]:
        columns = "id, entrant, version, created, status, output"
        query = f"SELECT {columns} FROM submissions WHERE {where} ORDER BY id DESC"
        return [Submission(**row) for row in self._db.execute(query, values)]

    def all(self, entrant: str | None = None) -> list[Submission]:
        return self._submissions("entrant = ?", entrant) if entrant else self._submissions("1")

    def get(self, key: int) -> Submission | None:
        return next(iter(self._submissions("id = ?", key)), None)

    def queued(self) -> list[Submission]:
        return self._submissions("status = 'queued'")

    def chosen(self) -> list[Submission]:
        """Return each entrant's own version: the chosen one, or else the latest good one."""
        newest = "SELECT max(id) FROM submissions WHERE status = 'ready' AND entrant = name"
        own = f"SELECT coalesce(chosen, ({newest})) FROM entrants WHERE team IS NULL"
        return self._submissions(f"id IN ({own})")

    def choose(self, entrant: str, submission: int | None) -> None:
        self._db.execute("UPDATE entrants SET chosen = ? WHERE name = ?", (submission, entrant))

    def archive_of(self, submission: Submission) -> bytes:
        archive = self._value("SELECT zip FROM archives WHERE submission = ?", submission.id)
        if archive is None:
            raise InputError("that bot's source was erased when its author was removed")
        return bytes(archive)

    def erase(self, entrant: str) -> None:
        """Their rows stay, so that no later submission gets one's id, and with it its folder."""
        for each in self.all(entrant):
            self.set_outcome(each, "failed", "")
            self._db.execute("DELETE FROM archives WHERE submission = ?", (each.id,))
        self._db.execute("DELETE FROM trials WHERE entrant = ?", (entrant,))

    def add(self, entrant: str, archive: bytes) -> Submission:
        row = (entrant, len(self.all(entrant)) + 1, time.time(), "queued", "")
        self._insert("submissions", "entrant, version, created, status, output", [row])
        submission = self.all(entrant)[0]
        self._insert("archives", "submission, zip", [(submission.id, archive)])
        return submission

    def set_outcome(self, submission: Submission, status: str, output: str) -> None:
        query = "UPDATE submissions SET status = ?, output = ? WHERE id = ?"
        self._db.execute(query, (status, output, submission.id))
