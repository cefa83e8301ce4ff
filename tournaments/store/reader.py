"""Reads a store. This works while a tournament is being written to it."""

import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from referee.engine.records import Fault, LogTag, Record
from tournaments.model.errors import InputError, suggest
from tournaments.model.people import Student
from tournaments.model.proof import Amendment, Entry
from tournaments.model.setup import MAX_MATCH, Setup
from tournaments.model.sizes import (
    deals_in_a_round,
    groups_in_a_round,
    parts_of_a_block,
    total_blocks,
)
from tournaments.model.stretches import Stretch
from tournaments.store import database, rows
from tournaments.store.facts import TournamentFacts
from tournaments.store.replies import Replies
from tournaments.store.repository import Repository

_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, zlib.error)
_ROWS_AT_ONCE = 20_000
_STRETCHES = "SELECT first_block, last_block, commitment, secret, form, revealed FROM stretches"


class DamagedGame(InputError):
    """One game's row cannot be read."""


class Store(Repository):
    """A tournament's setup, bots and games."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self.stored: Store = self
        """The same store under its own names, where this is a view that shows others."""
        super().__init__(connection)
        self.facts = TournamentFacts(connection)
        self.replies = Replies(connection)
        try:
            self.setup = Setup.from_json(self.facts.setup)
        except _UNREADABLE as error:
            raise database.damaged(path, f"its setup cannot be read: {error}") from None

    @property
    def per_match(self) -> int:
        return rows.ids_for_a_match(self.setup.games)

    def game_id(self, match: int, number: int) -> int:
        return match * self.per_match + number

    def stored_names(self) -> dict[int, str]:
        return dict(self._db.execute("SELECT id, name FROM bots ORDER BY id"))

    def names(self) -> dict[int, str]:
        """Return the names that its games are read with."""
        return self.stored_names()

    def ids(self) -> dict[str, int]:
        return {name: bot for bot, name in self.names().items()}

    def bot_id(self, name: str) -> int:
        """Find a bot by the name that is shown, or else by the one that is stored."""
        ids = {name: bot for bot, name in self.stored_names().items()} | self.ids()
        if name not in ids:
            raise InputError(f"{self.path.parent} has no bot {name!r}. {suggest(name, self.ids())}")
        return ids[name]

    def entries(self) -> list[Entry]:
        query = "SELECT name, entry, source FROM bots ORDER BY id"
        return [Entry(**row) for row in self._db.execute(query)]

    def latest_entries(self) -> list[Entry]:
        """An earlier release let a bot's files change, and noted that in an amendment."""
        changed = {each.bot: each.value for each in self.amendments() if each.what == "files"}
        return [replace(e, source=changed.get(e.name, e.source)) for e in self.entries()]

    def students(self) -> list[Student]:
        """Return the students behind a folder of submissions."""
        return [
            # In an older store a bot has its student's name.
            Student(**{"bot": each["name"] if each["name"] in self.setup.bots else "", **each})
            for each in self.facts.students
        ]

    def amendments(self) -> list[Amendment]:
        query = "SELECT after, what, bot, value FROM amendments ORDER BY rowid"
        return [Amendment(**row) for row in self._db.execute(query)]

    def stretches(self) -> list[Stretch]:
        return [Stretch(**row) for row in self._db.execute(f"{_STRETCHES} ORDER BY first_block")]

    def stretch_of(self, block: int) -> Stretch:
        query = f"{_STRETCHES} WHERE first_block <= ? ORDER BY first_block DESC LIMIT 1"
        if not (row := self._db.execute(query, (block,)).fetchone()):
            raise database.damaged(self.path, f"block {block} has no secret")
        return Stretch(**row)

    def secrets_are_out(self) -> bool:
        """Say whether every game that has been dealt is over, and may be shown."""
        return not self._value("SELECT 1 FROM stretches WHERE NOT revealed")

    def is_finished(self) -> bool:
        return self.secrets_are_out() and not self.facts.paused_after

    def last_block(self) -> int:
        """Return the number of the latest block that has a game, or else 0."""
        return int(self._value("SELECT block FROM games ORDER BY id DESC LIMIT 1") or 0)

    def count(self) -> int:
        return int(self._value("SELECT count(*) FROM games"))

    def bots_with_games(self) -> set[str]:
        names, tables = self.names(), self._db.execute("SELECT DISTINCT bots FROM games")
        return {names[int(bot)] for (table,) in tables for bot in table.split()}

    def games_not_needed(self) -> int:
        """Return how many games the matches had left when the rules ended them."""
        query = f"SELECT total(? - id % {self.per_match}) FROM games WHERE ends_match"
        return int(self._value(query, self.setup.games)) if self.setup.ends_early else 0

    def ended_matches(self) -> set[int]:
        """Return the matches that the rules have ended."""
        query = "SELECT id FROM games WHERE ends_match"
        return {row["id"] // self.per_match for row in self._db.execute(query)}

    def numbers(self) -> Iterator[tuple[int, int]]:
        """Yield each game's match and number, in order."""
        query = "SELECT id FROM games ORDER BY id"
        return (divmod(row["id"], self.per_match) for row in self._db.execute(query))

    def games_played_by(
        self, bot: str, most: int = -1, without: Collection[int] = ()
    ) -> list[tuple[int, int]]:
        """Return the match and number of a bot's games, but for those of the bots `without`."""
        plays = "instr(' ' || bots || ' ', ' {:d} ')".format
        only = [plays(self.bot_id(bot)), *(f"NOT {plays(each)}" for each in without)]
        query = f"SELECT id FROM games WHERE {' AND '.join(only)} ORDER BY id LIMIT ?"
        found = self._db.execute(query, (most,))
        return [divmod(row["id"], self.per_match) for row in found]

    def games_between(self, one: int, other: int, most: int) -> list[Record]:
        both = " AND ".join(["instr(' ' || bots || ' ', ?)"] * 2)
        chosen = f"id IN (SELECT id FROM games WHERE {both} ORDER BY id LIMIT ?)"
        return list(self.records_where(chosen, (f" {one} ", f" {other} ", most)))

    def records(self, checked: bool = False) -> Iterator[Record]:
        """Yield the games by match and number, reading them as they are needed.

        If `checked`, what ratings read of each must agree with the rest of it.
        """
        return self.records_where("1", (), checked)

    def records_where(
        self, where: str, values: Sequence[object], checked: bool = False
    ) -> Iterator[Record]:
        names, ids = self.names(), self.ids()
        query = f"SELECT {rows.COLUMNS} FROM games WHERE {where} ORDER BY id"
        for row in self._db.execute(query, values):
            with self._reading_game(row["id"]):
                record = rows.to_record(row, names, self.per_match)
                if checked:
                    rows.check_results(row, record, ids)
            yield record

    @contextmanager
    def _reading_game(self, key: int) -> Iterator[None]:
        try:
            yield
        except _UNREADABLE as error:
            match, number = divmod(key, self.per_match)
            problem = f"match {match}, game {number} is damaged ({error!r})"
            raise DamagedGame(f"{self.path}: {problem}") from None

    def games_in(self, match: int) -> int:
        query = "SELECT count(*) FROM games WHERE id > ? AND id < ?"
        ends = self.game_id(match, 0), self.game_id(match + 1, 0)
        return int(self._value(query, *ends)) if 0 < match < 10**13 else 0

    def match(self, match: int, most: int = MAX_MATCH) -> list[Record]:
        """Its first games, as far as the first that is missing."""
        if not 0 < match < 10**13:
            return []
        last = max(min(most, self.per_match - 1), 0)
        stored = self.records_where(
            "id > ? AND id <= ?", (self.game_id(match, 0), self.game_id(match, last))
        )
        return [each for _, each in takewhile(lambda e: e[0] == e[1].number, enumerate(stored, 1))]

    def results(self, blocks: Sequence[int] | None = None) -> Iterator[list[str]]:
        """Yield what ratings need, in chunks with a line for each game.

        It has its block, its unit, its number, whether it ends its match, its `RESULT_COLUMNS`, and
        its scores and luck where they are kept. A ladder's block is read only once it is public.
        """
        setup, unit = self.setup, "block"
        if setup.format.common_deals:  # Blocks with the same deals are one unit.
            at_first = setup.before_extension(0)
            groups, deals = groups_in_a_round(at_first), deals_in_a_round(at_first)
            shared = f"block - (block - 1) % {groups} + (block - 1) % {deals}"
            unit = f"(CASE WHEN block > {total_blocks(at_first)} THEN block ELSE {shared} END)"
        if parts := parts_of_a_block(setup):
            unit = f"{unit} * {parts} + (games.id % {self.per_match} - 1) * {parts} / {setup.games}"
        more = ["scores"] * bool(setup.ranking.unit) + ["luck"] * setup.ranking.luck
        number = f"(games.id % {self.per_match})"
        first = "block", f"({unit})", number, f"(ends_match OR {number} = {setup.games})"
        line = " || ' ' || ".join((*first, *rows.RESULT_COLUMNS, *more))
        query, values = f"SELECT {line} FROM games", []
        if not setup.format.kind.ends:
            query += " CROSS JOIN stretches ON first_block = block WHERE revealed"
        if blocks is not None:
            span = self.setup.group_size * self.per_match
            query = f"""SELECT {line} FROM json_each(?) AS wanted CROSS JOIN games ON games.id
                BETWEEN (wanted.value - 1) * {span} + {self.per_match}
                AND wanted.value * {span} + {self.per_match - 1}"""
            values = [json.dumps(list(blocks))]
        found = self._db.execute(query, values)
        while chunk := found.fetchmany(_ROWS_AT_ONCE):
            yield [row[0] for row in chunk]

    def faults(self) -> Iterator[tuple[str, int, int, Fault]]:
        """Yield each fault, with its bot, match and game number."""
        names = self.names()
        query = "SELECT id, bots, faults FROM games WHERE faults IS NOT NULL ORDER BY id"
        for row in self._db.execute(query):
            with self._reading_game(row["id"]):
                bots, faults = row["bots"].split(), rows.to_faults(row["faults"])
                named = [(names[int(bots[fault.seat])], fault) for fault in faults]
            for name, fault in named:
                yield name, row["id"] // self.per_match, row["id"] % self.per_match, fault

    def mended(self) -> Counter[str]:
        """Return how many moves were played in place of each bot's illegal ones."""
        is_possible = self.setup.ranking.unit or self.setup.on_illegal == "passive"
        games = self.records_where("mended IS NOT NULL", ()) if is_possible else ()
        with self._reading_game(0):
            return Counter(game.bots[game.movers[move]] for game in games for move in game.mended)

    def retried(self) -> Counter[str]:
        """Return how often each bot was asked again after an illegal answer."""
        games = self.records_where("retried IS NOT NULL", ()) if self.setup.retries else ()
        with self._reading_game(0):
            return Counter(game.bots[game.movers[move]] for game in games for move in game.retried)

    def log(self, bot: int) -> bytes:
        return bytes(self._value("SELECT output FROM logs WHERE bot = ?", bot) or b"")

    def remarks(
        self, bot: int, match: int | None = None, number: int | None = None, move: int | None = None
    ) -> Iterator[tuple[LogTag, bytes]]:
        """Yield what a bot printed, in the order of play. A game's end comes after its moves."""
        first, last = (match or 0) * self.per_match, ((match or 10**13) + 1) * self.per_match - 1
        query = f"""SELECT game, move, seat, output FROM remarks
            WHERE bot = ? AND game BETWEEN ? AND ?
            AND game % {self.per_match} = coalesce(?, game % {self.per_match})
            AND move = coalesce(?, move) ORDER BY game, move = 0, move, upto"""
        for row in self._db.execute(query, (bot, first, last, number, move)):
            its_match, its_number = divmod(row["game"], self.per_match)
            yield LogTag(its_match, its_number, row["move"], row["seat"]), row["output"]

    def check_soundness(self, indexes: bool = False) -> None:
        verdict = self._value(f"PRAGMA {'integrity' if indexes else 'quick'}_check(1)")
        if verdict != "ok":
            raise database.damaged(self.path, " ".join(verdict.split()))


@contextmanager
def open_store(place: Path) -> Iterator[Store]:
    """Everything read inside the block comes from one moment of the tournament."""
    path = database.locate(place)
    with database.transaction(path) as connection:
        yield Store(path, connection)
