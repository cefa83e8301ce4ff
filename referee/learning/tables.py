"""Many games in step, of any game or else through a game's own kernel."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from referee import compiling
from referee.game import Event, Move
from referee.guessing.worlds import one_of, with_amount
from referee.integers import Ints, ints, new_dice, zeros
from referee.learning.observations import Encoder
from referee.ruleset import Ruleset
from referee.simulation import Simulation, dealt_at_random

WAIT, DEAL = -1, -2
"""In place of an action, these leave a table as it is, or begin a new game there."""
_MOST_DEALS = 1_000


class Step(NamedTuple):
    """What a step writes, with a row for each table. The rows that it writes must be zero."""

    observations: NDArray[np.float32]
    masks: NDArray[np.int8]
    rewards: NDArray[np.float32]
    """It has a column for each seat."""
    done: NDArray[np.int8]


def rewards_of(game: Simulation) -> Sequence[float]:
    """Return each seat's score, or else its place on a scale from +1 for first to -1."""
    if scores := game.scores():
        return scores
    places = game.places()
    return [sum((own < p) - (own > p) for p in places) / (len(places) - 1) for own in places]


class Tables(ABC):
    def __init__(self, ruleset: Ruleset, encoder: Encoder, own_seats: Sequence[int]) -> None:
        """At a table with an own seat, the other sides play at random. -1 is none."""
        self._ruleset, self._encoder, self._own_seats = ruleset, encoder, ints(own_seats)
        self.to_move = zeros(len(own_seats))

    @abstractmethod
    def seed(self, luck: random.Random) -> None: ...

    @abstractmethod
    def step(self, actions: NDArray[np.int64], step: Step) -> None:
        """Play a legal action at each table, and go on to a turn of its own side.

        Where that ends the game, write its rewards and deal again. A game in which that side gets
        no turn is passed over.
        """


class AnyTables(Tables):
    def seed(self, luck: random.Random) -> None:
        self._luck = luck
        self._games: dict[int, tuple[Simulation, list[Event], Mapping[int, Move]]] = {}

    def _play_rivals(self, game: Simulation, events: list[Event], own: int) -> None:
        while own >= 0 and not game.over and game.to_move not in self._ruleset.partners[own]:
            events += game.play(with_amount(one_of(game.moves(), self._luck), self._luck))

    def _dealt(self, own: int) -> tuple[Simulation, list[Event]]:
        for _ in range(_MOST_DEALS):
            game = dealt_at_random(self._ruleset, self._luck.randbytes(8))
            self._play_rivals(game, events := list(game.opening), own)
            if not game.over:
                return game, events
        raise ValueError(f"seat {max(own, 0)} got no turn in {_MOST_DEALS:,} games")

    def step(self, actions: NDArray[np.int64], step: Step) -> None:
        for table, (action, own) in enumerate(zip(actions.tolist(), self._own_seats, strict=True)):
            if action == WAIT:
                continue
            if action != DEAL:
                game, events, offered = self._games[table]
                events += game.play(offered[action])
                self._play_rivals(game, events, own)
                if game.over:
                    step.rewards[table], step.done[table] = rewards_of(game), 1
            if action == DEAL or game.over:
                game, events = self._dealt(own)
            seat = self.to_move[table] = game.to_move
            offered = self._encoder.offered(view := game.view(seat), game.moves())
            self._encoder.write(step.observations[table], seat, view, game.text(seat), events)
            step.masks[table, list(offered)], self._games[table] = 1, (game, events, offered)


class QuickTables(Tables):
    """It is for a game whose own class has `table_kernel`, which a variant does not inherit."""

    def __init__(self, ruleset: Ruleset, encoder: Encoder, own_seats: Sequence[int]) -> None:
        super().__init__(ruleset, encoder, own_seats)
        make: Callable[..., tuple[compiling.Kernel, Sequence[Ints]]]
        make = vars(type(ruleset.game))["table_kernel"]
        kernel, self._room = make(ruleset.game, ruleset.rules, ruleset.seats, len(own_seats))
        compiling.prepare(kernel)
        self._kernel, self._actions = compiling.loaded(kernel), zeros(len(own_seats))

    def seed(self, luck: random.Random) -> None:
        self._dice = new_dice(luck.random())

    def step(self, actions: NDArray[np.int64], step: Step) -> None:
        given: Any = self._actions
        np.frombuffer(given, np.int64)[:] = actions
        self._kernel(
            *(len(actions), self._actions, self._own_seats, self.to_move),
            *(step.observations.ravel(), self._encoder.size),
            *(step.masks.ravel(), len(self._encoder.actions)),
            *(step.rewards.ravel(), step.done, self._dice, *self._room),
        )


def tables_for(ruleset: Ruleset, encoder: Encoder, own_seats: Sequence[int]) -> Tables:
    kind = QuickTables if "table_kernel" in vars(type(ruleset.game)) else AnyTables
    return kind(ruleset, encoder, own_seats)
