"""A contest's store, which is a tournament's store with more tables."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tournaments.model.errors import InputError
from tournaments.model.setup import Setup
from tournaments.store import database
from tournaments.store.contest.ladder import LadderTables
from tournaments.store.contest.news import ActionLog, News
from tournaments.store.contest.people import People
from tournaments.store.contest.sessions import Sessions
from tournaments.store.contest.submissions import Submissions
from tournaments.store.contest.tables import CONTEST, FIRST_FORMAT
from tournaments.store.contest.unrated import GuestMatches, PrivateMatchQueue
from tournaments.store.editor import Editor
from tournaments.store.facts import ContestFacts
from tournaments.store.reader import Store
from tournaments.store.rows import Row

SEASONS = "seasons"
"""The folder of a contest that has a folder for each earlier season, named by its number."""
_OF_A_SEASON = (
    *("games", "stretches", "seatings", "history", "bots", "families", "logs", "remarks"),
    *("trials", "sittings", "announcements"),
)


class ContestStore(Editor):
    """Each of its attributes is the repository for some of those tables."""

    facts: ContestFacts

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        super().__init__(path, connection)
        self.facts = ContestFacts(connection)
        self.people = People(connection)
        self.sessions = Sessions(connection)
        self.submissions = Submissions(connection)
        self.ladder = LadderTables(connection, self)
        self.actions = ActionLog(connection)
        self.news = News(connection)
        self.private_matches = PrivateMatchQueue(connection)
        self.guest_matches = GuestMatches(connection)

    def add_contest_tables(self) -> None:
        for statement in FIRST_FORMAT:
            self._db.execute(statement)
        self.facts.contest_format = 1
        CONTEST.upgrade(self._db)

    def upgrade(self) -> None:
        if CONTEST.version(self._db) < CONTEST.latest:
            database.copy_before_upgrade(self.path)
        CONTEST.upgrade(self._db)

    def begin_season(self, setup: Setup) -> None:
        """Keep the people and their uploads, queue each entrant's bot again, and drop the rest."""
        latest = {each.entrant: each for each in reversed(self.submissions.all())}
        latest |= {
            each.entrant: each for each in (*self.submissions.chosen(), *self.submissions.queued())
        }
        for table in _OF_A_SEASON:
            self._db.execute(f"DELETE FROM {table}")
        self._db.execute(
            "UPDATE submissions SET status = 'unchecked', output = '' WHERE status != 'failed'"
        )
        self._db.execute("UPDATE replies SET bot = -1")  # They still count against the budget.
        self._db.execute("UPDATE entrants SET chosen = NULL, extension = NULL, struck = NULL")
        for submission in latest.values():
            if self.people.get(submission.entrant):
                self.submissions.set_outcome(submission, "queued", "")
        self.facts.season = self.facts.season + 1
        self.set_setup(setup)

    def add_games(self, rows: Sequence[Row]) -> None:
        super().add_games(rows)
        self.ladder.add_seatings(rows)


def is_contest(store: Store) -> bool:
    return store.facts.contest_format is not None


@contextmanager
def _opened(folder: Path, write: bool) -> Iterator[ContestStore]:
    path = database.locate(folder)
    with database.transaction(path, write) as connection:
        store = ContestStore(path, connection)
        if not is_contest(store):
            raise InputError(f"{path.parent} holds a tournament, and not a contest.")
        if (store.facts.contest_format or 0) > CONTEST.latest:
            raise InputError(
                f"{path} was written by a newer version of Croupier. Upgrade to open it."
            )
        if write:
            store.upgrade()
        else:
            CONTEST.read_as_current(connection)
        yield store


@contextmanager
def reading(folder: Path) -> Iterator[ContestStore]:
    with _opened(folder, False) as store:
        yield store


@contextmanager
def changing(folder: Path) -> Iterator[ContestStore]:
    """Open one short transaction, for a command that runs beside the server.

    The server has a writer.
    """
    with _opened(folder, True) as store:
        yield store
