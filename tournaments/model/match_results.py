"""Gives the last game of each match the result of the whole match."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from referee.engine.records import Record
from referee.engine.scoreboard import Scoreboard
from tournaments.model.setup import Setup


class MatchResults:
    """Follows any number of matches at once. It must be given each match's games in order."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._unfinished: dict[int, Scoreboard] = {}

    def add(self, record: Record) -> Record:
        """Return the game, with its `match_result` if it ends a match that is all there."""
        board = self._unfinished.pop(record.match, None) or Scoreboard(self._setup.side_of)
        board.add(record.places, record.scores)
        if not self._setup.is_last_of_match(record):
            self._unfinished[record.match] = board
        elif board.games == record.number:
            return replace(record, match_result=board.result())
        return record

    def ranked(self, record: Record) -> Record | None:
        """Return the game as ratings count it.

        Where matches rank, only a match's last game counts, and it has the match's places.
        """
        if self._setup.ranking.rank_by != "matches":
            return record
        result = self.add(record).match_result
        return replace(record, places=result.places) if result else None


def with_match_results(setup: Setup, records: Iterable[Record]) -> Iterator[Record]:
    return map(MatchResults(setup).add, records)
