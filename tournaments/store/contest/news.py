"""What the host has announced, and the record of who did what."""

import time
from collections.abc import Callable
from typing import NamedTuple

from tournaments.store.repository import Repository


class Action(NamedTuple):
    id: int
    time: float
    who: str
    what: str


class Announcement(NamedTuple):
    id: int
    time: float
    text: str


class ActionLog(Repository):
    def add(self, who: str, what: str) -> None:
        self._insert("actions", "time, who, what", [(time.time(), who, what)])

    def reword(self, change: Callable[[str], str]) -> None:
        self._db.create_function("changed", 1, change)
        self._db.execute("UPDATE actions SET who = changed(who), what = changed(what)")

    def latest(self, before: int, count: int) -> list[Action]:
        query = "SELECT * FROM actions WHERE id < ? ORDER BY id DESC LIMIT ?"
        return [Action(**row) for row in self._db.execute(query, (before, count))]


class News(Repository):
    def all(self) -> list[Announcement]:
        query = "SELECT * FROM announcements ORDER BY id DESC"
        return [Announcement(**row) for row in self._db.execute(query)]

    def add(self, text: str) -> None:
        self._insert("announcements", "time, text", [(time.time(), text)])

    def withdraw(self, announcement: int) -> None:
        self._db.execute("DELETE FROM announcements WHERE id = ?", (announcement,))
