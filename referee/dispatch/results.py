"""Reports finished games and closed matches, in order."""

from collections.abc import Callable
from typing import NamedTuple

from referee.dispatch.orders import Closed, GameEnded, Order
from referee.engine.luck import LUCKS_AT_ONCE, FinishedGame, with_luck
from referee.engine.records import Fixture, Record
from referee.errors import GameError
from referee.ruleset import Ruleset

LONGEST_WAIT = 0.25
"""The seconds for which a finished game may be held back."""


class _Held(NamedTuple):
    fixture: Fixture
    game: FinishedGame


class Results:
    """Where there is luck to work out, games are held back until `flush`, to share that work.

    No bot is told of luck, so play goes on meanwhile.
    """

    def __init__(
        self,
        ruleset: Ruleset,
        emit: Callable[[Order], None],
        abandon: Callable[[Fixture, GameError], None],
    ) -> None:
        """`abandon` closes a match, if that is still open, because of an error of the game's."""
        self._ruleset, self._emit, self._abandon = ruleset, emit, abandon
        self._games: list[_Held] = []
        self._closings: list[Closed] = []
        self._flushed_at = 0.0

    def add(self, fixture: Fixture, game: FinishedGame) -> None:
        if self._ruleset.has_luck:
            self._games.append(_Held(fixture, game))
        else:
            self._emit(GameEnded(fixture, game.record))

    def close(self, closed: Closed) -> None:
        if self._games:
            self._closings.append(closed)
        else:
            self._emit(closed)

    def is_due(self, now: float, is_tick: bool) -> bool:
        """Say whether it is time to `flush`. A match that has closed waits for only one tick."""
        is_late = is_tick and (bool(self._closings) or now >= self._flushed_at + LONGEST_WAIT)
        return is_late or len(self._games) >= LUCKS_AT_ONCE

    def flush(self, now: float) -> None:
        self._flushed_at = now
        errors: dict[int, GameError] = {}  # By the fixture's id.
        for (fixture, _), outcome in zip(self._games, self._complete(self._games), strict=True):
            if id(fixture) in errors:
                continue
            if isinstance(outcome, GameError):
                errors[id(fixture)] = outcome
                self._abandon(fixture, outcome)
            else:
                self._emit(GameEnded(fixture, outcome))
        for closed in self._closings:
            self._emit(closed._replace(error=errors.get(id(closed.fixture), closed.error)))
        self._games, self._closings = [], []

    def _complete(self, games: list[_Held]) -> list[Record | GameError]:
        """After an error, each game is tried by itself, so that only its own match is lost."""
        try:
            return list(with_luck(self._ruleset, [held.game for held in games]))
        except GameError as error:
            return [error] if len(games) == 1 else [self._complete([each])[0] for each in games]
