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
        status TEXT NOT NULL,  -- queued, ready, failed, or unchecked in this season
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

_NEUTRAL = """'Entrant ' || coalesce(substr(token_hash, 1, 6),
    (SELECT rowid FROM main.entrants AS own WHERE own.name = entrants.name))"""
# Format 2 kept a team as an entrant with no token, like a person whose token was revoked. Its
# record of actions tells them apart, even when the team has no members left.
_KIND = """CASE WHEN exposed THEN 'roster'
    WHEN token_hash IS NULL
    AND NOT EXISTS (SELECT 1 FROM actions WHERE what = 'revoked the token of ' || name)
    AND EXISTS (
        SELECT 1 FROM actions WHERE what LIKE '% on a roster %'
        OR substr(what, -length(name) - 12) = 'in the team ' || name
    ) THEN 'team'
    WHEN EXISTS (SELECT 1 FROM actions WHERE instr(who, name || ', with the join code') = 1)
    THEN 'joined' ELSE 'invited' END"""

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
    # From here on `name` is an id. Everything else that names an entrant holds that id.
    Step(
        columns=[
            Column("entrants", "full_name", "TEXT NOT NULL", "''", "name"),
            # Whether the id is a real name from a roster, which the public must not see.
            Column("entrants", "exposed", "INTEGER NOT NULL", "0", "columns != '{}'"),
            Column("entrants", "display", "TEXT NOT NULL", "''", f"iif(exposed, {_NEUTRAL}, name)"),
            Column("entrants", "kind", "TEXT NOT NULL", "''", _KIND),
            Column("entrants", "struck", "TEXT", "NULL"),  # Why they are disqualified.
            Column("entrants", "removed", "INTEGER NOT NULL", "0"),
        ]
    ),
)
CONTEST = Lineage(
    _STEPS,
    "SELECT json FROM facts WHERE name = 'contest_format'",
    "UPDATE facts SET json = '{}' WHERE name = 'contest_format'",
)
