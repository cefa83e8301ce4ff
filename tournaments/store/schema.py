"""The tables, and the steps from each format to the next.

A new store is format 1 taken through every step, so it cannot differ from an upgraded one.
"""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

# Where a match can have 1,000 games or more, a game's id is 100,000 * match + number.
FIRST_FORMAT = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    """CREATE TABLE bots (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        entry TEXT NOT NULL,   -- how the tournament file entered it
        source TEXT NOT NULL   -- a hash of its files, when the tournament began
    )""",
    """CREATE TABLE stretches (
        first_block INTEGER PRIMARY KEY,
        last_block INTEGER NOT NULL,
        commitment TEXT NOT NULL,
        secret BLOB NOT NULL,
        revealed INTEGER NOT NULL
    )""",
    """CREATE TABLE games (
        id INTEGER PRIMARY KEY,    -- 1000 * match + number
        block INTEGER NOT NULL,
        deal TEXT NOT NULL,
        bots TEXT NOT NULL,        -- this and the next four: a number for each seat, with spaces
        places TEXT NOT NULL,
        faulted TEXT NOT NULL,
        turns TEXT NOT NULL,
        thinking TEXT NOT NULL,    -- microseconds
        faults TEXT,               -- JSON: [seat, kind, move, detail] for each
        hands TEXT NOT NULL,       -- as a line of a deals file
        moves BLOB NOT NULL,       -- zlib: a line of the seats that moved, then one for each move
        checksum TEXT NOT NULL
    )""",
    "CREATE INDEX games_with_faults ON games (id) WHERE faults IS NOT NULL",
    "CREATE TABLE logs (bot INTEGER PRIMARY KEY, output BLOB NOT NULL)",
)


@dataclass(frozen=True)
class Column:
    table: str
    name: str
    kind: str
    default: str
    """The SQL value that the rows of an older store get in this column."""
    worked_out: str = ""
    """SQL that works out that value from the earlier columns, if it differs from row to row."""


@dataclass(frozen=True)
class Step:
    """It only adds, so an older store can be read as a newer one without being written to."""

    tables: Sequence[tuple[str, str]] = ()
    columns: Sequence[Column] = ()


STEPS = (
    Step(
        tables=[
            (
                "amendments",
                "after INT NOT NULL, what TEXT NOT NULL, bot TEXT NOT NULL, value TEXT NOT NULL",
            )
        ],
        columns=[Column("stretches", "form", "INTEGER NOT NULL", "1")],
    ),
    Step(
        tables=[
            (
                "remarks",  # What a bot printed at one moment. `upto` adds up its remarks' sizes.
                "bot INT, game INT, upto INT, move INT, seat INT, output BLOB, "
                "PRIMARY KEY (bot, upto), UNIQUE (bot, game, upto)",
            )
        ],
        columns=[
            Column("games", "scores", "TEXT", "NULL"),  # A number for each seat, with spaces.
            Column("games", "chance", "TEXT", "NULL"),  # JSON: what each event gave.
            Column("games", "ends_match", "INTEGER NOT NULL", "0"),
            Column("games", "luck", "TEXT", "NULL"),  # As the scores.
            Column("games", "mended", "TEXT", "NULL"),  # Moves' indexes, with spaces.
        ],
    ),
    Step(
        tables=[
            (
                "replies",  # What a language model answered, under a hash of its turn and request.
                "key TEXT PRIMARY KEY, bot INT NOT NULL, text TEXT NOT NULL, "
                "is_cut_off INT NOT NULL, tokens INT NOT NULL, dollars REAL NOT NULL",
            )
        ],
        columns=[
            Column("games", "retried", "TEXT", "NULL"),  # As `mended`.
            Column("games", "notes", "BLOB", "NULL"),  # zlib: JSON, by the move's index.
        ],
    ),
    Step(columns=[Column("games", "mixes", "BLOB", "NULL")]),  # As `notes`.
)


@dataclass(frozen=True)
class Lineage:
    """One format's steps, and the SQL that reads and writes its version."""

    steps: Sequence[Step]
    get: str
    set: str

    @property
    def latest(self) -> int:
        return 1 + len(self.steps)

    def version(self, db: sqlite3.Connection) -> int:
        return int(db.execute(self.get).fetchone()[0])

    def upgrade(self, db: sqlite3.Connection, most: int | None = None) -> None:
        """Take the store through its next steps, inside a transaction."""
        for step in self.steps[self.version(db) - 1 :][:most]:
            for name, columns in step.tables:
                db.execute(f"CREATE TABLE {name} ({columns})")
            for c in step.columns:
                db.execute(f"ALTER TABLE {c.table} ADD {c.name} {c.kind} DEFAULT {c.default}")
                if c.worked_out:
                    db.execute(f"UPDATE {c.table} SET {c.name} = {c.worked_out}")
            db.execute(self.set.format(self.version(db) + 1))

    def read_as_current(self, db: sqlite3.Connection) -> None:
        """Stand temporary tables and views in for what an older store lacks."""
        steps = self.steps[self.version(db) - 1 :]
        new = dict(table for step in steps for table in step.tables)
        added: dict[str, list[Column]] = {name: [] for name in new}
        for column in (column for step in steps for column in step.columns):
            added.setdefault(column.table, []).append(column)
        for table, columns in added.items():
            if table in new:
                more = "".join(f", {column.name}" for column in columns)
                db.execute(f"CREATE TEMP TABLE {table} ({new[table]}{more})")
            else:
                query = f"SELECT * FROM main.{table}"
                for c in columns:
                    query = (
                        f"SELECT *, {c.worked_out or c.default} AS {c.name} FROM ({query}) {table}"
                    )
                db.execute(f"CREATE TEMP VIEW {table} AS {query}")


STORE = Lineage(STEPS, "PRAGMA user_version", "PRAGMA user_version = {}")


def migrate(db: sqlite3.Connection) -> None:
    """Each step is one transaction with its version number, so a kill leaves a whole format."""
    while STORE.version(db) < STORE.latest:
        with db:
            db.execute("BEGIN IMMEDIATE")
            STORE.upgrade(db, 1)
