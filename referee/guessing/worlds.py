"""Plays a world through the rules, and finds where it departs from what a seat has seen."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import Any

from referee.cards import Card, Cards
from referee.chance import Chance, T
from referee.game import CHANCE, HIDDEN, NOBODY, Event, Move, RandomSource, RangedMove, State
from referee.games.sampling import mixed
from referee.guessing.evidence import Evidence, Sight, as_heard, surplus
from referee.ruleset import Ruleset

FAR = 10**6
"""The distance of a world that does not even come to the seat's turn."""
_UNSEEN_MOVES = 400
"""So many moves in a row, of which the seat hears nothing, mean that a world has gone astray."""


@dataclass
class World:
    shuffles: list[list[Card]]
    """The order of the deck, and then that of each later shuffle."""
    previous: State | None = None
    """The game before it in the match, if that matters."""
    picks: list[Any] = field(default_factory=list)
    moves: list[Move | None] = field(default_factory=list)
    """None leaves a move to be guessed."""
    renamed: dict[str, str] = field(default_factory=dict)
    """Cards that have changed places. A move that named one of them may name the other."""
    must_rename: bool = False
    """Whether it does so even if it is still legal as it was."""

    def parts(self) -> tuple[list[Any], ...]:
        return self.shuffles, self.picks, self.moves

    def copy(self) -> "World":
        shuffles = [order.copy() for order in self.shuffles]
        return World(shuffles, self.previous, self.picks.copy(), self.moves.copy())


class Departure(Exception):
    """A world is not as the seat saw it."""

    def __init__(
        self, distance: int, wanted: Sequence[str] = (), found: Sequence[str] = ()
    ) -> None:
        """It showed the cards `found`, or else had them to hand, where it should show `wanted`."""
        self.distance, self.wanted, self.found = distance, wanted, found


_parts_of = lru_cache(maxsize=64)(Sight.parts)


def one_of(items: Sequence[Any], rng: RandomSource) -> Any:
    return items[int(rng.random() * len(items))]


class Replay(Chance):
    """One world, played as far as it agrees. It is the game's chance, too.

    With a source of luck, it fills in what the world leaves open or cannot do. Without one, that
    counts as a departure.
    """

    def __init__(
        self,
        ruleset: Ruleset,
        evidence: Evidence,
        ignored: Container[str],
        world: World,
        rng: RandomSource | None,
    ) -> None:
        super().__init__(b"", "")
        self._ruleset, self._evidence, self._ignored = ruleset, evidence, ignored
        self._given, self._rng = world, rng
        self.world = World(world.shuffles[:1], world.previous)
        """The world as it was really played."""
        self.offered: list[Sequence[Move]] = []
        self.are_secret: list[bool] = []
        """For each move, the legal ones, and whether its events left something unsaid."""
        self.outcomes_offered: list[Sequence[Any]] = []
        self.shuffled_at = [0]
        self.log_chance = 0.0
        """The logarithm of how likely its picks were."""
        self.heard = self.sights = 0
        self.events: list[Event] = []
        self.settled = 0, 0
        """How many moves and picks had been made at the last sight that agreed."""
        self.departure: Departure | None = None
        self.shown: Sight | None = None
        """What it showed the seat last."""
        self.state: State

    @property
    def merit(self) -> tuple[int, int]:
        """How far it came, and then how near it was."""
        return self.heard + self.sights, -self.departure.distance if self.departure else 0

    def play_from(self, state: State) -> "Replay":
        self.state = state
        try:
            self._hear(state.opening)
            self._play_on(state)
        except Departure as departure:
            self.departure = departure.with_traceback(None)
            for done, given in zip(self.world.parts(), self._given.parts(), strict=True):
                done += given[len(done) :]  # They may yet be of use.
        return self

    def _play_on(self, state: State) -> None:
        seat, sights, since = self._evidence.seat, self._evidence.sights, 0
        nearest: Departure | None = None
        while (mover := state.to_move) != NOBODY and since < _UNSEEN_MOVES:
            progress = self.heard + self.sights
            if mover == CHANCE:
                self._hear(state.let_chance(self))
                continue
            moves = state.moves()
            if mover == seat:
                if not (departure := self._look(state, moves)):
                    self.sights, nearest = self.sights + 1, None
                    self.settled = len(self.world.moves), len(self.world.picks)
                    if self.sights == len(sights):
                        return
                elif self._evidence.has_every_turn:
                    raise departure
                elif departure.distance < (nearest.distance if nearest else FAR):
                    nearest = departure
            move = self._move(moves, mover)
            self.offered.append(moves)
            self.world.moves.append(move)
            try:
                self._hear(events := state.play(move))
            except Departure as departure:
                raise (nearest or departure) from None
            self.are_secret.append(not any(e.public and e.cards for e in events))
            since = since + 1 if progress == self.heard + self.sights else 0
        raise nearest or Departure(FAR)

    def _look(self, state: State, moves: Sequence[Move]) -> Departure | None:
        seat, wanted = self._evidence.seat, self._evidence.sights[self.sights]
        if self.heard != wanted.events:
            return Departure(FAR)
        text = state.text(seat).strip() if self._ruleset.features.text else ""
        found = self.shown = Sight.of(self.heard, state.view(seat), moves, text, self._ignored)
        if found == wanted:
            return None
        if not self._rng:
            return Departure(FAR)
        one, other = found.parts(), _parts_of(wanted)
        distance = 1 + (one - other).total() + (other - one).total()
        shown, due = found.symbols(), wanted.symbols()
        if sorted(shown) == sorted(due):
            shown, due = [*shown, *found.words()], [*due, *wanted.words()]
        is_aligned = len(due) == len(shown) and self._rng.random() < 0.5
        if not is_aligned and (lacking := surplus(due, shown)):
            return Departure(distance, lacking, surplus(shown, due))
        pairs = [pair for pair in zip(due, shown, strict=False) if pair[0] != pair[1]]
        return Departure(distance, *zip(*pairs, strict=True))

    def _hear(self, events: Iterable[Event]) -> None:
        seat, expected = self._evidence.seat, self._evidence.events
        limit = self._evidence.sights[self.sights].events
        for event in events:
            if self.heard == limit:
                raise Departure(FAR)
            if (heard := as_heard(event, seat)) != (wanted := expected[self.heard]):
                raise self._departure_at(heard, wanted) if self._rng else Departure(FAR)
            self.heard += 1
            self.events.append(event)

    def _departure_at(self, heard: Event, wanted: Event) -> Departure:
        lacking = [card for card in surplus(wanted.cards, heard.cards) if card != HIDDEN]
        is_a_move = bool(self.offered) and {*heard.cards} == {*self._last_cards()} != set()
        if heard[:2] == wanted[:2] and len(heard.cards) == len(wanted.cards) > 0 and not is_a_move:
            return Departure(1 + len(lacking), wanted.cards, heard.cards)
        # The seat did something else. It may lack the cards for it, or hold one that it must play.
        mover = wanted.seat if wanted.seat != NOBODY else heard.seat
        piles = self.state.view(mover).piles if mover != NOBODY else ()
        held = [card for pile in piles if pile.owner == mover for card in pile.cards]
        held += [card for card in heard.cards if card != HIDDEN]
        if lacking := surplus(wanted.cards, [*held, *[HIDDEN] * len(wanted.cards)]):
            return Departure(1000 + len(lacking), lacking, surplus(held, wanted.cards))
        playable = {card: None for move in chain(*self.offered[-1:]) for card in move.cards}
        return Departure(100 + len(playable), (), list(playable))

    def _last_cards(self) -> Cards:
        return move.cards if (move := self.world.moves[-1]) else ()

    def _move(self, moves: Sequence[Move], mover: int) -> Move:
        given, number = self._given, len(self.world.moves)
        if move := given.moves[number] if number < len(given.moves) else None:
            is_legal = move in moves or (move.amount and _allows(moves, move))
            if (given.must_rename or not is_legal) and (
                twin := _renamed(move, moves, given.renamed)
            ):
                return twin
            if is_legal:
                return move
        if not self._rng:
            raise Departure(FAR)
        return self._guess(moves, mover, self._rng)

    def _guess(self, moves: Sequence[Move], mover: int, rng: RandomSource) -> Move:
        """Choose the move that looks most like the next thing that the seat heard of this mover."""
        coming = self._evidence.events[self.heard : self.heard + 2 * self._ruleset.seats]
        event = next((each for each in coming if each.seat == mover), Event(""))

        def likeness(move: Move) -> tuple[bool, ...]:
            return (
                sorted(move.cards) == sorted(event.cards) != [],
                event.kind in (move.kind, move.text),
                move.text.endswith(f" {event.value}"),
                bool(event.kind) and len(move.cards) == len(event.cards),
            )

        move = max(mixed(moves, rng), key=likeness)
        return with_amount(move, rng, [event.value])

    def shuffle(self, cards: Iterable[Card]) -> Cards:
        cards, orders = list(cards), self._given.shuffles[len(self.world.shuffles) :]
        if not (orders or self._rng):
            raise Departure(FAR)
        order = orders[0].copy() if orders else []
        new = surplus(cards, order)
        new = mixed(new, self._rng) if self._rng else new
        for card in surplus(order, cards):  # Those that are no longer in it make way for the new.
            order[(place := order.index(card)) : place + 1] = [new.pop()] if new else []
        self.world.shuffles.append(order := order + new)
        self.shuffled_at.append(self.heard)
        return tuple(order)

    def pick(self, weights: Mapping[T, float]) -> T:
        given, total = self._given.picks[len(self.world.picks) :][:1], sum(weights.values())
        if given and weights.get(given[0], 0) > 0:
            outcome: T = given[0]
        elif self._rng:
            lot = self._rng.random() * total
            outcome = next((e for e in weights if (lot := lot - weights[e]) < 0), max(weights))
        else:
            raise Departure(FAR)
        self.world.picks.append(outcome)
        self.outcomes_offered.append(list(weights))
        self.log_chance += math.log(weights[outcome] / total)
        return outcome


def with_amount(move: Move, rng: RandomSource, likely: Sequence[int] = ()) -> Move:
    """Choose an amount if the move needs one: one of those that are `likely`, or else any."""
    if not isinstance(move, RangedMove):
        return move
    amounts = [each for each in likely if move.least <= each <= move.most]
    return move.at(one_of(amounts or range(move.least, move.most + 1), rng))


def _allows(moves: Sequence[Move], move: Move) -> bool:
    ranged = (each for each in moves if isinstance(each, RangedMove))
    return any(e.least <= move.amount <= e.most and e.at(move.amount) == move for e in ranged)


def _renamed(move: Move, moves: Sequence[Move], names: Mapping[str, str]) -> Move | None:
    if not move.cards:
        return next((each for each in moves if each.kind == names.get(move.kind)), None)
    if not any(card in names for card in move.cards):
        return None
    cards = sorted(names.get(card, card) for card in move.cards)
    twins = [each for each in moves if sorted(each.cards) == cards and not each.bounds]
    words = [word for word in move.text.split() if word not in move.cards]
    return max(twins, key=lambda each: sum(word in each.text for word in words), default=None)
