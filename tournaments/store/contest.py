"""A contest's store: a tournament's, with more tables."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from referee.records import Record
from tournaments.model.errors import InputError
from tournaments.model.proof import Entry
from tournaments.store import database
from tournaments.store.editor import Editor
from tournaments.store.reader import Store
from tournaments.store.rows import Row

FORMAT = 1
SESSION_SECONDS = 30 * 86_400
_SESSIONS_EACH = 20

_TABLES = (
    "CREATE TABLE entrants (name TEXT PRIMARY KEY, token_hash TEXT UNIQUE)",  # NULL if revoked.
    "CREATE TABLE sessions (hash TEXT PRIMARY KEY, entrant TEXT NOT NULL, created REAL NOT NULL)",
    """CREATE TABLE submissions (
        id INTEGER PRIMARY KEY,
        entrant TEXT NOT NULL,
        version INTEGER NOT NULL,
        created REAL NOT NULL,
        status TEXT NOT NULL,  -- queued, ready or failed
        output TEXT NOT NULL,
        UNIQUE (entrant, version)
    )""",
    "CREATE TABLE archives (submission INTEGER PRIMARY KEY, zip BLOB NOT NULL)",
    # A family is an entrant's versions, or one bot of the file.
    "CREATE TABLE families (bot INTEGER PRIMARY KEY, family TEXT NOT NULL)",
    "CREATE TABLE disabled (family TEXT PRIMARY KEY)",
    """CREATE TABLE seatings (
        bot INTEGER, game INTEGER, faulted INTEGER NOT NULL, PRIMARY KEY (bot, game)
    ) WITHOUT ROWID""",
    "CREATE INDEX seatings_with_faults ON seatings (bot, game) WHERE faulted",
    """CREATE TABLE history (
        bot INTEGER, time REAL, games INTEGER, elo REAL, low REAL, high REAL,
        PRIMARY KEY (bot, time)
    ) WITHOUT ROWID""",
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


class ContestStore(Editor):
    def add_contest_tables(self) -> None:
        for statement in _TABLES:
            self._db.execute(statement)
        self.set_fact("contest_format", FORMAT)

    # Entrants. Tokens and sessions are stored only as hashes.

    def tokens(self) -> dict[str, str | None]:
        """Each entrant's token hash, or None if it is revoked."""
        return dict(self._db.execute("SELECT name, token_hash FROM entrants ORDER BY name"))

    def set_token(self, entrant: str, hashed: str | None) -> None:
        query = "INSERT OR REPLACE INTO entrants (name, token_hash) VALUES (?, ?)"
        self._db.execute(query, (entrant, hashed))
        self._db.execute("DELETE FROM sessions WHERE entrant = ?", (entrant,))

    def entrant_with_token(self, hashed: str) -> str | None:
        name: str | None = self._value("SELECT name FROM entrants WHERE token_hash = ?", hashed)
        return name

    def open_session(self, entrant: str, hashed: str) -> None:
        self._insert("sessions", "hash, entrant, created", [(hashed, entrant, time.time())])
        query = """DELETE FROM sessions WHERE hash IN (
            SELECT hash FROM sessions WHERE entrant = ? ORDER BY created DESC LIMIT -1 OFFSET ?)"""
        self._db.execute(query, (entrant, _SESSIONS_EACH))

    def close_session(self, hashed: str) -> None:
        self._db.execute("DELETE FROM sessions WHERE hash = ?", (hashed,))

    def entrant_with_session(self, hashed: str) -> str | None:
        query = "SELECT entrant FROM sessions WHERE hash = ? AND created > ?"
        name: str | None = self._value(query, hashed, time.time() - SESSION_SECONDS)
        return name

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
        return {row["family"] for row in self._db.execute("SELECT family FROM disabled")}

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

    def latest_good(self) -> list[Submission]:
        newest = "SELECT max(id) FROM submissions WHERE status = 'ready' GROUP BY entrant"
        return self._submissions(f"id IN ({newest})")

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

    def games_of(self, bot: int, before: int, count: int, faulted: bool = False) -> list[Record]:
        """A bot's latest public games whose ids are below `before`, newest first."""
        chosen = f"""id IN (
            SELECT game FROM seatings JOIN games ON id = game JOIN stretches ON first_block = block
            WHERE bot = ? AND game < ? AND revealed {"AND seatings.faulted" if faulted else ""}
            ORDER BY game DESC LIMIT ?)"""
        return list(self._records(chosen, (bot, before, count)))[::-1]

    def history(self, bot: int) -> list[Point]:
        query = "SELECT time, games, elo, low, high FROM history WHERE bot = ? ORDER BY time"
        return [Point(**row) for row in self._db.execute(query, (bot,))]

    def add_history(self, points: dict[int, Point]) -> None:
        columns = "bot, time, games, elo, low, high"
        query = f"INSERT OR REPLACE INTO history ({columns}) VALUES (?, ?, ?, ?, ?, ?)"
        self._db.executemany(query, [(bot, *point) for bot, point in points.items()])


def is_contest(store: Store) -> bool:
    return store.fact("contest_format") is not None


@contextmanager
def _opened(folder: Path, write: bool) -> Iterator[ContestStore]:
    path = database.locate(folder)
    with database.transaction(path, write) as connection:
        store = ContestStore(path, connection)
        if not is_contest(store):
            raise InputError(f"{path.parent} holds a tournament, and not a contest.")
        if store.fact("contest_format") > FORMAT:
            raise InputError(
                f"{path} was written by a newer version of Croupier. Upgrade to open it."
            )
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
