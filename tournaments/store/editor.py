"""The changes that can be made to a store, inside a transaction that someone else has opened."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Self

from referee.engine.records import LogTag, Output
from tournaments.model.output import OVERHEAD, REMARKS, capped
from tournaments.model.proof import Amendment, Entry
from tournaments.model.setup import Setup
from tournaments.model.sizes import total_blocks
from tournaments.model.stretches import Stretch
from tournaments.store import database
from tournaments.store.facts import TournamentFacts
from tournaments.store.reader import Store
from tournaments.store.rows import COLUMNS, Row


class Editor(Store):
    @classmethod
    def create(cls, path: Path, setup: Setup, fill: Callable[[Self], None]) -> None:
        def begin(db: sqlite3.Connection) -> None:
            TournamentFacts(db).setup = setup.to_json()
            fill(cls(path, db))

        database.create(path, begin)

    def set_setup(self, setup: Setup) -> None:
        self.facts.setup = setup.to_json()
        self.setup = setup

    def set_rounds_so_far(self, rounds: int, seconds: float) -> None:
        self.set_setup(self.setup.with_format(rounds=rounds))
        self.facts.seconds = seconds
        query = """UPDATE stretches SET last_block = ?
            WHERE NOT revealed AND first_block = (SELECT max(first_block) FROM stretches)"""
        self._db.execute(query, (total_blocks(self.setup),))

    def add_bot(self, entry: Entry) -> int:
        query = "INSERT INTO bots (id, name, entry, source) SELECT count(*), ?, ?, ? FROM bots"
        return self._db.execute(query, astuple(entry)).lastrowid or 0

    def add_stretches(self, stretches: Iterable[Stretch]) -> None:
        columns = "first_block, last_block, commitment, secret, form, revealed"
        self._insert("stretches", columns, [astuple(each) for each in stretches])

    def drop_stretches_after(self, block: int) -> None:
        """Forget the secrets that begin after this block. They have dealt no stored game."""
        self._db.execute("DELETE FROM stretches WHERE first_block > ?", (block,))

    def amend(self, amendments: Iterable[Amendment]) -> None:
        self._insert("amendments", "after, what, bot, value", [astuple(e) for e in amendments])

    def reveal(self) -> None:
        """Mark every secret as revealed."""
        self._db.execute("UPDATE stretches SET revealed = 1 WHERE NOT revealed")

    def reveal_through(self, block: int, paused_after: int) -> None:
        """Reveal the secrets that have dealt up to this block, which is the last for now."""
        self.drop_stretches_after(block)
        self.reveal()
        self.facts.paused_after = paused_after

    def reveal_blocks(self, blocks: Iterable[int]) -> None:
        query = "UPDATE stretches SET revealed = 1 WHERE first_block = ?"
        self._db.executemany(query, [(block,) for block in blocks])

    def add_games(self, rows: Sequence[Row]) -> None:
        ids = self.ids() if rows else {}
        self._insert("games", COLUMNS, [row.numbered(ids) for row in rows])

    def add_output(self, outputs: Sequence[Output]) -> None:
        ids = self.ids() if outputs else {}
        for output in outputs:
            row = (ids[output.bot], capped(self.log(ids[output.bot]) + output.data))
            self._db.execute("INSERT OR REPLACE INTO logs (bot, output) VALUES (?, ?)", row)
            self._add_remarks(ids[output.bot], output.remarks)

    def _add_remarks(self, bot: int, remarks: Sequence[tuple[LogTag, bytes]]) -> None:
        upto, rows = self._value("SELECT max(upto) FROM remarks WHERE bot = ?", bot) or 0, []
        for (match, number, move, seat), said in remarks:
            upto += len(said) + OVERHEAD
            rows.append((bot, self.game_id(match, number), upto, move, seat, said))
        self._insert("remarks", "bot, game, upto, move, seat, output", rows)
        self._db.execute("DELETE FROM remarks WHERE bot = ? AND upto < ?", (bot, upto - REMARKS))

    def erase_output(self, bot: int) -> None:
        for table in ("logs", "remarks"):
            self._db.execute(f"DELETE FROM {table} WHERE bot = ?", (bot,))

    def drop_games_after_gaps(self) -> int:
        """Delete each game that follows a missing one in its match, and return how many."""
        stranded, kept = [], (0, 0)
        for match, number in self.numbers():
            if number == 1 or (match, number - 1) == kept:
                kept = match, number
            else:
                stranded.append((self.game_id(match, number),))
        self._db.executemany("DELETE FROM games WHERE id = ?", stranded)
        self._db.execute("DELETE FROM remarks WHERE game NOT IN (SELECT id FROM games)")
        return len(stranded)
