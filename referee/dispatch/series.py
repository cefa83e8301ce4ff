"""The games of one match, as they are dealt to tables and come back finished."""

from collections.abc import Iterator

from referee.dispatch.table import Table
from referee.engine.luck import FinishedGame


class Series:
    """A match usually has one table.

    If its games are independent and no bot remembers them, it can spread over many tables, each of
    which takes the next game that is still to be dealt. The games are still reported in order.
    """

    def __init__(self, first: Table) -> None:
        self.tables = {first: None}
        self.dealt = 1
        """How many of its games have been begun."""
        self._reported = 0
        self._finished: dict[int, FinishedGame] = {}

    def next_number(self) -> int:
        self.dealt += 1
        return self.dealt

    def finish(self, game: FinishedGame) -> Iterator[FinishedGame]:
        """Take a finished game, and yield each one that no earlier game now holds up."""
        self._finished[game.record.number] = game
        while self._reported + 1 in self._finished:
            self._reported += 1
            yield self._finished.pop(self._reported)
