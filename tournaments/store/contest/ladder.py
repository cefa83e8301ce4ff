"""The ladder's bots, blocks and rating history. A block is public once its secret is revealed."""

import json
import sqlite3
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from referee.engine.records import Record
from tournaments.model.proof import Entry
from tournaments.store.contest.people import People
from tournaments.store.editor import Editor
from tournaments.store.repository import Repository
from tournaments.store.rows import Row, to_faults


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


class LadderTables(Repository):
    def __init__(self, connection: sqlite3.Connection, store: Editor) -> None:
        super().__init__(connection)
        self._store = store

    def enrol(self, name: str, family: str, entry: str, source: str = "") -> None:
        """Add a bot, unless it is there. One with no hash of its files is given this one."""
        if not self._value("SELECT 1 FROM bots WHERE name = ?", name):
            bot = self._store.add_bot(Entry(name, entry, ""))
            self._insert("families", "bot, family", [(bot, family)])
        self._db.execute(
            "UPDATE bots SET source = ? WHERE name = ? AND source = ''", (source, name)
        )

    def families(self) -> dict[int, str]:
        return dict(self._db.execute("SELECT bot, family FROM families"))

    def disabled(self) -> set[str]:
        """Return the families that may not play, with the entrants who are struck or gone."""
        off, people = self._db.execute("SELECT family FROM disabled"), People(self._db)
        return {*(row[0] for row in off), *people.struck(), *people.gone()}

    def set_disabled(self, family: str, off: bool) -> None:
        self._db.execute("DELETE FROM disabled WHERE family = ?", (family,))
        self._insert("disabled", "family", [(family,)] * off)

    def add_seatings(self, rows: Sequence[Row]) -> None:
        """Index these games by their bots."""
        ids = self._store.ids() if rows else {}
        faults = Counter[tuple[int, int]]()
        for row in rows:
            for name, faulted in zip(row.bots, row.faulted.split(), strict=True):
                faults[ids[name], row.id] += int(faulted)
        self._insert("seatings", "bot, game, faulted", [(*key, n) for key, n in faults.items()])

    def last_block(self, public: bool = False) -> int:
        query = f"SELECT max(first_block) FROM stretches WHERE {'revealed' if public else 1}"
        return int(self._value(query) or 0)

    def blocks(self, after: int, also: Sequence[int] = ()) -> dict[int, bool]:
        """Return each block after `after`, and those in `also`, with whether it is public."""
        query = """SELECT first_block, revealed FROM stretches
            WHERE first_block > ? OR first_block IN (SELECT value FROM json_each(?))"""
        return dict(self._db.execute(query, (after, json.dumps(also))))

    def public_games(self) -> list[tuple[int, int]]:
        """Return each public game's match and number."""
        query = "SELECT id FROM games JOIN stretches ON first_block = block WHERE revealed"
        return sorted(divmod(row["id"], self._store.per_match) for row in self._db.execute(query))

    def games_of(
        self, bot: int | None, before: int, count: int, search: Search | None = None
    ) -> list[Record]:
        """Return the latest public games whose ids are below `before`, newest first."""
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
        return list(self._store.records_where(chosen, (count,)))[::-1]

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
