"""The replies of language models. Each is stored as it arrives, so that none is paid for twice."""

from tournaments.model.replies import FAILED_CALL, Reply
from tournaments.model.setup import Spending
from tournaments.store.repository import Repository


class Replies(Repository):
    def get(self, key: str) -> Reply | None:
        query = "SELECT text, is_cut_off, tokens, dollars FROM replies WHERE key = ?"
        row = self._db.execute(query, (key,)).fetchone()
        return Reply(*row) if row else None

    def add(self, key: str, bot: int, reply: Reply) -> None:
        self._insert("replies", "key, bot, text, is_cut_off, tokens, dollars", [(key, bot, *reply)])

    def take_over(self, other: "Replies") -> None:
        """Copy another store's replies. Those of a bot that is not here count only in the total."""
        ids = dict(self._db.execute("SELECT name, id FROM bots"))
        query = """SELECT key, name, text, is_cut_off, tokens, dollars
            FROM replies LEFT JOIN bots ON bots.id = bot"""
        for key, name, *reply in other._db.execute(query):
            self.add(key, ids.get(name, -1), Reply(*reply))

    def exist(self) -> bool:
        return bool(self._value("SELECT 1 FROM replies"))

    def total(self) -> Spending:
        query = "SELECT total(tokens), total(dollars) FROM replies"
        return Spending(*self._db.execute(query).fetchone())

    def by_bot(self) -> dict[int, tuple[int, int, int, float]]:
        """Return each model's replies, those that were cut off, its tokens and its dollars."""
        figures = "sum(instr(key, ?) != 1), sum(is_cut_off), sum(tokens), total(dollars)"
        rows = self._db.execute(f"SELECT bot, {figures} FROM replies GROUP BY bot", (FAILED_CALL,))
        return {bot: tuple(figures) for bot, *figures in rows if bot >= 0}
