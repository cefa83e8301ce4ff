"""One seat's view as an array, the same in training and at a live table."""

import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from croupier.v1 import referee_pb2 as pb
from referee.game import NOBODY, Event, Move, View
from referee.learning.default_encoding import SPARE, default_encoding, with_three_amounts
from referee.memo import Memo
from referee.ruleset import Ruleset
from referee.simulation import Turn, game_named, moves_of, own_text, ruleset_of, view_of

Observation: TypeAlias = dict[str, NDArray[Any]]

BOUND = 1000.0
"""No number in an observation is further from 0."""


class Encoder:
    """In order: each pile's cards, the first card of the pile in play, how many cards each seat
    holds, whose the pile is, the counters, the sizes of more piles, any words, and the cards that
    each seat has been seen to play or take. Seats are counted leftwards from the viewer.
    """

    def __init__(self, ruleset: Ruleset, history: bool = True) -> None:
        self._game, self._seats = ruleset.game, ruleset.seats
        try:
            encoding, self._is_default = self._game.encoding(ruleset.rules, ruleset.seats), False
        except NotImplementedError:
            encoding, self._is_default = default_encoding(ruleset), True
        self.actions = list(encoding.actions)
        self._action = {name: index for index, name in enumerate(self.actions)}
        self._card = {card: n for n, card in enumerate(dict.fromkeys(ruleset.features.deck))}
        cards, owners = len(self._card), self._seats + 1
        self._pile = {pile: n * cards for n, pile in enumerate(encoding.piles)}
        self._first = len(self._pile) * cards
        self._sizes = self._first + cards
        self._owner = self._sizes + self._seats
        self._counter = {
            name: (self._owner + (1 + 2 * n) * owners, scale)
            for n, (name, scale) in enumerate(encoding.counters.items())
        }
        end = self._owner + (1 + 2 * len(self._counter)) * owners
        self._size_of = {pile: end + n for n, pile in enumerate(encoding.sizes)}
        self._words = encoding.words
        self._history = end + len(encoding.sizes) + encoding.words
        self.size = self._history + history * self._seats * cards

    def offered(self, view: View, moves: Sequence[Move]) -> Mapping[int, Move]:
        """Return the legal moves, by their actions' numbers."""
        named = self._game.actions(view, moves) if moves else {}
        if not self._is_default:
            return {self._action[name]: move for name, move in named.items()}
        spares = iter(range(self._action[SPARE.format(1)], len(self.actions)))
        numbered = (
            (self._action[name] if name in self._action else next(spares, None), move)
            for name, move in with_three_amounts(named).items()
        )
        return {number: move for number, move in numbered if number is not None}

    def encode(
        self, seat: int, view: View, text: str, events: Sequence[Event], offered: Mapping[int, Move]
    ) -> Observation:
        values, mask = np.zeros(self.size, np.float32), np.zeros(len(self.actions), np.int8)
        self.write(values, seat, view, text, events)
        mask[list(offered)] = 1
        return {"observation": values, "action_mask": mask}

    def write(
        self, values: NDArray[np.float32], seat: int, view: View, text: str, events: Sequence[Event]
    ) -> None:
        """Fill in an array of zeros."""
        seats = self._seats
        for name, owner, size, cards in view.piles:
            place = seats if owner == NOBODY else (owner - seat) % seats
            if (start := self._pile.get((name, place), self._pile.get((name, None)))) is not None:
                for card in cards:
                    values[start + self._card[card]] += 1
            if (name, place) in self._size_of:
                values[self._size_of[name, place]] = size / 13
            if name in ("hand", "stack") and place < seats:
                values[self._sizes + place] = size / 13
            elif name == "pile" and cards:
                values[self._first + self._card[cards[0]]] = values[self._owner + place] = 1
        for name, owner, value in view.counters:
            if name in self._counter:
                start, scale = self._counter[name]
                start += 2 * (seats if owner == NOBODY else (owner - seat) % seats)
                values[start], values[start + 1] = 1, min(max(value / scale, -BOUND), BOUND)
        for number, line in enumerate(text.strip().splitlines() if self._words else ()):
            for place, word in enumerate(line.split()):
                for key in (f"{number} {word}", f"{number} {place} {word}"):
                    values[self._history - 1 - zlib.crc32(key.encode()) % self._words] = 1
        for event in events if self.size > self._history else ():
            if event.cards and event.seat != NOBODY and event.kind != "deal":
                start = self._history + (event.seat - seat) % seats * len(self._card)
                for card in event.cards_for(seat):
                    values[start + self._card[card]] = 1


@lru_cache(maxsize=16)
def _encoder(game: str, seats: int, rules: tuple[tuple[str, str], ...], history: bool) -> Encoder:
    return Encoder(ruleset_of(game_named(game), seats, rules), history)


def _read(turn: Turn, history: bool = True) -> tuple[Encoder, View, Mapping[int, Move]]:
    message, rules = turn.message, tuple(sorted(turn.welcome.rules.items()))
    encoder, view = _encoder(message.game, message.seats, rules, history), view_of(message)
    return encoder, view, encoder.offered(view, moves_of(message))


_heard = Memo[tuple[str, int], set[Event]](lambda _: set(), 50_000)


def _events_of(turn: pb.Turn) -> Sequence[Event]:
    """A turn has its history, if the client has asked for that. Otherwise it is remembered."""
    heard = set[Event]() if turn.history else _heard[turn.table, turn.number]
    if turn.events and turn.events[0].kind == "deal":
        heard.clear()
    told = (each for each in (*turn.history, *turn.events) if each.cards)
    heard.update(Event(each.kind, each.seat, tuple(each.cards), public=True) for each in told)
    return list(heard)


def observe(turn: Turn, history: bool = True) -> Observation:
    """Return a live turn's `observation` and `action_mask`, as the environment gives them."""
    (encoder, view, offered), message = _read(turn, history), turn.message
    return encoder.encode(message.seat, view, own_text(message), _events_of(message), offered)


def choice_of(turn: Turn, action: int) -> str:
    """Return the answer that an action means."""
    if int(action) not in (offered := _read(turn)[2]):
        raise ValueError(f"action {action} is not legal: the mask allows {sorted(offered)}")
    return offered[int(action)].text
