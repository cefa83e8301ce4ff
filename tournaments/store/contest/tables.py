"""A contest's further tables, and the steps from each of their formats to the next."""

from tournaments.store.schema import Column, Lineage, Step

FIRST_FORMAT = (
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


_STEPS = (
    Step(
        tables=[
            ("actions", "id INTEGER PRIMARY KEY, time REAL, who TEXT, what TEXT"),
            ("announcements", "id INTEGER PRIMARY KEY, time REAL, text TEXT"),
            # A private match. Its games are a tournament of their own, in `DIR/private/ID`.
            ("trials", "id INTEGER PRIMARY KEY, entrant, time REAL, version INT, rival, outcome"),
            ("sittings", "key TEXT PRIMARY KEY, visitor TEXT, time REAL, json TEXT"),
        ],
        columns=[
            Column("entrants", "team", "TEXT", "NULL"),  # The entrant whose member this is.
            Column("entrants", "columns", "TEXT NOT NULL", "'{}'"),  # JSON, from the roster.
            Column("entrants", "chosen", "INTEGER", "NULL"),  # A submission, if not the latest.
            Column("entrants", "extension", "REAL", "NULL"),
        ],
    ),
)
CONTEST = Lineage(
    _STEPS,
    "SELECT json FROM facts WHERE name = 'contest_format'",
    "UPDATE facts SET json = '{}' WHERE name = 'contest_format'",
)
