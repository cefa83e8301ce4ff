"""A contest's store: a tournament's, with more tables."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from referee.records import Record
from tournaments.model.errors import InputError
from tournaments.model.proof import Entry
from tournaments.model.setup import Setup
from tournaments.store import database
from tournaments.store.contest.notes import NotesStore
from tournaments.store.contest.people import PeopleStore
from tournaments.store.contest.tables import CONTEST, FIRST_FORMAT
from tournaments.store.reader import Store
from tournaments.store.rows import Row, to_faults

SEASONS = "seasons"
"""The folder of a contest that has a folder for each earlier season, named by its number."""
_OF_A_SEASON = (
    *("games", "stretches", "seatings", "history", "bots", "families", "logs", "remarks"),
    *("trials", "sittings", "announcements"),
)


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


class Point(NamedTuple):
    """A bot's rating at one time. Where scores rank, it is of the score."""

    time: float
    games: int
    elo: float
    low: float
    high: float


class Search(NamedTuple):
    """Which of a bot's games are wanted."""

    rival: int | None = None
    result: str = ""
    """`won` or `lost`: against the rival, or else first or not."""
    faulted: bool = False
    """Those in which it faulted, but not from the bench."""


class ContestStore(PeopleStore, NotesStore):
    def add_contest_tables(self) -> None:
        for statement in FIRST_FORMAT:
            self._db.execute(statement)
        self.set_fact("contest_format", 1)
        self.upgrade()

    def upgrade(self) -> None:
        CONTEST.upgrade(self._db)

    @property
    def season(self) -> int:
        return int(self.fact("season") or 1)

    def begin_season(self, setup: Setup) -> None:
        """Keep the people and their uploads, queue each entrant's bot again, and drop the rest."""
        latest = {each.entrant: each for each in reversed(self.submissions())}
        latest |= {each.entrant: each for each in (*self.chosen(), *self.queued())}
        for table in _OF_A_SEASON:
            self._db.execute(f"DELETE FROM {table}")
        self._db.execute(
            "UPDATE submissions SET status = 'unchecked', output = '' WHERE status != 'failed'"
        )
        self._db.execute("UPDATE entrants SET chosen = NULL, extension = NULL, struck = NULL")
        for submission in latest.values():
            if self.person(submission.entrant):
                self.set_outcome(submission, "queued", "")
        self.set_fact("season", self.season + 1)
        self.set_setup(setup)

    # Bots.

    def enrol(self, name: str, family: str, entry: str) -> None:
        """Add a bot, unless it is there."""
        if not self._value("SELECT 1 FROM bots WHERE name = ?", name):
            self._insert(
                "families", "bot, family", [(self.add_bot(Entry(name, entry, "")), family)]
            )

    def families(self) -> dict[int, str]:
        return dict(self._db.execute("SELECT bot, family FROM families"))

    def disabled(self) -> set[str]:
        """The families that may not play, with the entrants who are struck or removed."""
        query = """SELECT family FROM disabled
            UNION SELECT name FROM entrants WHERE struck IS NOT NULL OR removed"""
        return {row[0] for row in self._db.execute(query)}

    def set_disabled(self, family: str, off: bool) -> None:
        self._db.execute("DELETE FROM disabled WHERE family = ?", (family,))
        self._insert("disabled", "family", [(family,)] * off)

    # Submissions, newest first.

    def _submissions(self, where: str, *values: object) -> list[Submission]:
        columns = "id, entrant, version, created, status, output"
        query = f"SELECT {columns} FROM submissions WHERE {where} ORDER BY id DESC"
        return [Submission(**row) for row in self._db.execute(query, values)]

    def submissions(self, entrant: str | None = None) -> list[Submission]:
        return self._submissions("entrant = ?", entrant) if entrant else self._submissions("1")

    def submission(self, key: int) -> Submission | None:
        return next(iter(self._submissions("id = ?", key)), None)

    def queued(self) -> list[Submission]:
        return self._submissions("status = 'queued'")

    def chosen(self) -> list[Submission]:
        """Each entrant's own version: the one that they chose, or else the latest good one."""
        newest = "SELECT max(id) FROM submissions WHERE status = 'ready' AND entrant = name"
        own = f"SELECT coalesce(chosen, ({newest})) FROM entrants WHERE team IS NULL"
        return self._submissions(f"id IN ({own})")

    def choose(self, entrant: str, submission: int | None) -> None:
        self._set(entrant, "chosen", submission)

    def archive_of(self, submission: Submission) -> bytes:
        return bytes(self._value("SELECT zip FROM archives WHERE submission = ?", submission.id))

    def add_submission(self, entrant: str, archive: bytes) -> Submission:
        row = (entrant, len(self.submissions(entrant)) + 1, time.time(), "queued", "")
        self._insert("submissions", "entrant, version, created, status, output", [row])
        submission = self.submissions(entrant)[0]
        self._insert("archives", "submission, zip", [(submission.id, archive)])
        return submission

    def set_outcome(self, submission: Submission, status: str, output: str) -> None:
        query = "UPDATE submissions SET status = ?, output = ? WHERE id = ?"
        self._db.execute(query, (status, output, submission.id))

    # The ladder. Each of its blocks is a stretch, and is public once its secret is revealed.

    def add_games(self, rows: Sequence[Row]) -> None:
        super().add_games(rows)
        ids = self.ids() if rows else {}
        faults = Counter[tuple[int, int]]()
        for row in rows:
            for name, faulted in zip(row.bots, row.faulted.split(), strict=True):
                faults[ids[name], row.id] += int(faulted)
        self._insert("seatings", "bot, game, faulted", [(*key, n) for key, n in faults.items()])

    def last_block(self, public: bool = False) -> int:
        query = f"SELECT max(first_block) FROM stretches WHERE {'revealed' if public else 1}"
        return int(self._value(query) or 0)

    def blocks(self, after: int, also: Sequence[int] = ()) -> dict[int, bool]:
        """Whether each is public."""
        query = """SELECT first_block, revealed FROM stretches
            WHERE first_block > ? OR first_block IN (SELECT value FROM json_each(?))"""
        return dict(self._db.execute(query, (after, json.dumps(also))))

    def public_games(self) -> list[tuple[int, int]]:
        """Each one's match and number."""
        query = "SELECT id FROM games JOIN stretches ON first_block = block WHERE revealed"
        return sorted(divmod(row["id"], self.per_match) for row in self._db.execute(query))

    def games_of(
        self, bot: int | None, before: int, count: int, search: Search | None = None
    ) -> list[Record]:
        """The latest public games whose ids are below `before`, newest first."""
        rival, result, faulted = search or Search()
        self._db.create_function("is_wanted", 3, partial(_is_wanted, bot, rival, result, faulted))
        source, key = (
            ("games", "id") if bot is None else ("seatings JOIN games ON id = game", "game")
        )
        only = [
            f"{key} < {before:d}",
            "revealed",
            *["is_wanted(bots, places, faults)"] * bool(search),
        ]
        only += [] if bot is None else [f"bot = {bot:d}", *["seatings.faulted"] * faulted]
        only += ["faults IS NOT NULL"] * faulted
        if rival is not None:
            only.append(f"EXISTS (SELECT 1 FROM seatings WHERE bot = {rival:d} AND game = id)")
        chosen = f"""id IN (SELECT id FROM {source} CROSS JOIN stretches ON first_block = block
            WHERE {" AND ".join(only)} ORDER BY {key} DESC LIMIT ?)"""
        return list(self._records(chosen, (count,)))[::-1]

    def history(self, bot: int) -> list[Point]:
        query = "SELECT time, games, elo, low, high FROM history WHERE bot = ? ORDER BY time"
        return [Point(**row) for row in self._db.execute(query, (bot,))]

    def add_history(self, points: dict[int, Point]) -> None:
        columns = "bot, time, games, elo, low, high"
        query = f"INSERT OR REPLACE INTO history ({columns}) VALUES (?, ?, ?, ?, ?, ?)"
        self._db.executemany(query, [(bot, *point) for bot, point in points.items()])


def _is_wanted(
    bot: int | None, rival: int | None, result: str, faulted: bool, *row: str | None
) -> bool:
    bots, places = (list(map(int, str(column).split())) for column in row[:2])
    if faulted and all(f.from_bench or bot not in (None, bots[f.seat]) for f in to_faults(row[2])):
        return False
    if bot is None or not result:
        return True
    if not {bot, bot if rival is None else rival} <= set(bots):
        return False
    place, other = places[bots.index(bot)], None if rival is None else places[bots.index(rival)]
    if other is None:
        return (place == min(places)) == (result == "won")
    return place < other if result == "won" else place > other


def is_contest(store: Store) -> bool:
    return store.fact("contest_format") is not None


@contextmanager
def _opened(folder: Path, write: bool) -> Iterator[ContestStore]:
    path = database.locate(folder)
    with database.transaction(path, write) as connection:
        store = ContestStore(path, connection)
        if not is_contest(store):
            raise InputError(f"{path.parent} holds a tournament, and not a contest.")
        if store.fact("contest_format") > CONTEST.latest:
            raise InputError(
                f"{path} was written by a newer version of Croupier. Upgrade to open it."
            )
        (CONTEST.upgrade if write else CONTEST.read_as_current)(connection)
        yield store


@contextmanager
def reading(folder: Path) -> Iterator[ContestStore]:
    with _opened(folder, False) as store:
        yield store


@contextmanager
def changing(folder: Path) -> Iterator[ContestStore]:
    """One short transaction, for a command that runs beside the server. The server has a writer."""
    with _opened(folder, True) as store:
        yield store
