"""The engine. It says whose turn it is, applies a move or a fault, and gives events and a record.

Every call into a state goes through here, so that whatever it does wrong becomes a `GameError`.
"""

import math
from collections.abc import Collection, Sequence
from functools import cache
from typing import Self

from referee.cards import Hands
from referee.chance import Chance
from referee.deals import shuffled
from referee.engine.luck import FinishedGame, with_luck
from referee.engine.mixes import Mix, drawn
from referee.engine.records import MAX_SCORE, Fault, Fixture, Record
from referee.errors import ANYTHING, GameError, Misdeal, blame, blaming
from referee.game import (
    CHANCE,
    NOBODY,
    Event,
    Move,
    RangedMove,
    SimultaneousState,
    State,
    View,
    check_cards,
    find,
)
from referee.move_reader import MoveReader
from referee.ruleset import Ruleset


@cache
def _movers(seats: int) -> dict[int, int]:
    """It turns whatever equals a seat, or `NOBODY`, into that plain number."""
    return {seat: seat for seat in range(NOBODY, seats)}


class Match:
    """The game in progress, and what it has recorded so far."""

    state: State
    to_move: int

    def __init__(self, ruleset: Ruleset, fixture: Fixture, number: int = 1) -> None:
        """Start a game. The deals and all later chance follow from the fixture's secret."""
        self.ruleset, self.game, self.seats = ruleset, ruleset.game, ruleset.seats
        self.fixture = fixture
        self._movers = _movers(self.seats)
        self.number = 0
        self.start_game(number)

    @classmethod
    def dealt(cls, ruleset: Ruleset, hands: Hands, secret: bytes = b"") -> Self:
        """Start a match outside any schedule, with these hands for its first game."""
        return cls(ruleset, Fixture.friendly(("",) * ruleset.seats, secret, hands))

    def _hands_for(self, number: int) -> Hands:
        fixture, ruleset = self.fixture, self.ruleset
        if fixture.fixed:
            return fixture.fixed[number - 1]
        label = f"deal/{fixture.deal}/{number}"
        return ruleset.deal(shuffled(fixture.secret, label, tuple(ruleset.features.deck)))

    def next_game(self, hands: Hands | None = None) -> None:
        """Start the next game, with these hands or else with the fixture's."""
        hands = self._hands_for(self.number + 1) if hands is None else hands
        previous = self.state if self.number else None
        with blaming(self.game.name):
            state = self.game.start(hands, self.ruleset.rules, previous)
        self.begin(self.number + 1, hands, state)

    def start_game(self, number: int) -> None:
        """Start the next game, or else a later one that does not depend on those before it."""
        if number == self.number + 1:
            self.next_game()
        elif not self.skip_to(number):
            raise self.blame(Misdeal(f"its `start_numbered` gave nothing for game {number}"))

    def has_independent_games(self) -> bool:
        """Say whether nothing carries over from one game to the next."""
        ends_matches = self.ruleset.features.ends_matches
        return not ends_matches and bool(self._start_numbered(self.hands, self.number))

    def _start_numbered(self, hands: Hands, number: int) -> State | None:
        """A variant that has changed `start` cannot go by a `start_numbered` that it inherits."""
        owners = map(vars, type(self.game).__mro__)
        nearest = next(each for each in owners if "start" in each or "start_numbered" in each)
        if "start_numbered" not in nearest:
            return None
        with blaming(self.game.name):
            return self.game.start_numbered(hands, self.ruleset.rules, number)

    def skip_to(self, number: int) -> bool:
        """Start a later game if the rules can do that without those before it, and say if so."""
        hands = self._hands_for(number)
        if state := self._start_numbered(hands, number):
            self.begin(number, hands, state)
        return state is not None

    def begin(self, number: int, hands: Hands, state: State, chance: Chance | None = None) -> None:
        """Make a game that has just started the one in progress."""
        self.number, self.hands, self.state = number, hands, state
        self.chance = chance or Chance(self.fixture.secret, f"chance/{self.fixture.deal}/{number}")
        self.movers: list[int] = []
        self.moves: list[str] = []
        self.faults: list[Fault] = []
        self.thinking = [0.0] * self.seats
        self.retried: list[int] = []
        self.mended: list[int] = []
        self.notes: dict[int, str] = {}
        """Whoever asks the bots fills in these last four, for the record."""
        self.mixes: dict[int, Mix] = {}
        self.is_simultaneous = isinstance(state, SimultaneousState)
        self.forfeited: set[int] = set()
        """The seats for which the referee plays."""
        try:
            self.events: list[Event] = list(state.opening)
            self.to_move = self._mover()
        except ANYTHING as error:
            raise self.blame(error) from None

    def blame(self, error: BaseException) -> GameError:
        return blame(self.game.name, error)

    def _mover(self) -> int:
        """Let chance have its turns, and return the seat that is then to move."""
        for _ in range(self.game.max_moves):
            if (seat := self.state.to_move) in self._movers:
                return self._movers[seat]
            if seat != CHANCE:
                raise Misdeal(f"`to_move` is {seat!r}, which is no seat")
            self.events += self.state.let_chance(self.chance)
        raise Misdeal(f"it was still chance's turn after {self.game.max_moves:,} events, its cap")

    def choosers(self) -> Sequence[int]:
        """Return the seat that is to move, and then any that may choose at the same time."""
        if not isinstance(self.state, SimultaneousState):
            return [self.to_move]
        with blaming(self.game.name):
            seats = list(self.state.still_to_choose())
            if len(set(seats).intersection(range(self.seats))) < len(seats):
                raise Misdeal(f"its `choosers` are {seats!r:.60}, which are not different seats")
        return seats

    def legal_moves(self, seat: int | None = None) -> Sequence[Move]:
        """Return the moves of the seat that is to move, or of another of the `choosers`."""
        state, seat = self.state, self.to_move if seat is None else seat
        try:
            moves = state.choices(seat) if isinstance(state, SimultaneousState) else state.moves()
            if not moves:
                raise Misdeal(f"seat {seat} is to move, but has no legal move")
        except ANYTHING as error:
            raise self.blame(error) from None
        return moves

    def play(self, move: Move) -> None:
        try:
            if type(move) is RangedMove:
                move = settled(move)
            self.movers.append(self.to_move)
            self.moves.append(move.text)
            self.events += self.state.play(move)
            seat = self._movers.get(self.state.to_move)
            self.to_move = self._mover() if seat is None else seat
            if len(self.moves) >= self.game.max_moves and self.to_move != NOBODY:
                raise Misdeal(f"a game was not over after {len(self.moves):,} moves, its cap")
        except ANYTHING as error:
            raise self.blame(error) from None

    def draw(self, mix: Mix) -> str:
        """Record the probabilities of the next move, and return the move that the secret draws."""
        self.mixes[index := len(self.moves)] = mix
        return drawn(mix, self.fixture.secret, f"mix/{self.fixture.deal}/{self.number}/{index}")

    def clone(self) -> Self:
        """Return a copy in which the game can be played on, but not recorded."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        twin.events, twin.movers, twin.moves = [*self.events], [*self.movers], [*self.moves]
        with blaming(self.game.name):
            twin.state, twin.mixes = self.state.clone(), {}
        return twin

    def view(self, seat: int) -> View:
        try:
            view = self.state.view(seat)
            for pile in view.piles:
                check_cards(pile.cards)
        except ANYTHING as error:
            raise self.blame(error) from None
        return view

    def text(self, seat: int) -> str:
        with blaming(self.game.name):
            return str(self.state.text(seat)) if self.ruleset.features.text else ""

    def find(self, text: str) -> Move | None:
        """Return the legal move that is recorded as this text."""
        try:
            return self.state.legal(text) or find(self.legal_moves(), text)
        except ANYTHING as error:
            raise self.blame(error) from None

    def read(self, words: str) -> Move | None:
        """Return the legal move that someone has written in their own words."""
        seat = self.to_move
        return MoveReader(self.game, self.view(seat), seat, self.legal_moves()).read(words)

    def forfeit(self, kind: str, detail: str = "") -> None:
        """Charge a fault to the seat that is to move."""
        self.faults.append(Fault(self.to_move, kind, len(self.moves), detail))
        self.forfeited.update(self.ruleset.partners[self.to_move])

    def passive_move(self) -> Move:
        return settled(self.legal_moves()[0])

    def play_passively(self) -> None:
        """Play the most passive move, as the referee does for a seat that has forfeited."""
        self.play(self.passive_move())

    def record(self) -> Record:
        """Return the record of the game that has just finished."""
        return with_luck(self.ruleset, [self.finished()])[0]

    def finished(self) -> FinishedGame:
        """Return the game that has just finished, for `with_luck` to complete."""
        fixture = self.fixture
        record = Record(
            fixture.match,
            self.number,
            fixture.block,
            fixture.deal,
            fixture.bots,
            self.hands,
            self.movers,
            self.moves,
            self.places(),
            tuple(self.faults),
            self.thinking,
            scores=self.scores(),
            chance=tuple(self.chance.outcomes),
            ends_match=self.ends_match(),
            mended=tuple(self.mended),
            retried=tuple(self.retried),
            notes=self.notes,
            mixes=self.mixes,
        )
        return FinishedGame(record, self.state, self.chance)

    def places(self) -> tuple[int, ...]:
        try:
            given = list(self.state.places())
            if len(given) != self.seats or not set(given) <= set(range(1, self.seats + 1)):
                wanted = f"one for each of {self.seats} seats, from 1 to {self.seats}"
                raise Misdeal(f"its places are {given!r:.100}, and there must be {wanted}")
            self.ruleset.check_partners("places", given)
        except ANYTHING as error:
            raise self.blame(error) from None
        if not (self.forfeited or self.ruleset.features.sides):
            return tuple(map(int, given))
        return by_side(given, self.ruleset.sides, self.forfeited)

    def scores(self) -> tuple[float, ...] | None:
        """Return each seat's score.

        A forfeit scores the worst that the game allows, and nobody else gains by it.
        """
        if not self.ruleset.features.scoring:
            return None
        worst = self.ruleset.worst
        with blaming(self.game.name):
            found = self.state.scores()
            given = [] if found is None else list(map(float, found))
            if len(given) != self.seats or not all(abs(score) < MAX_SCORE for score in given):
                wanted = f"a number below {MAX_SCORE:.0e} for each of {self.seats} seats"
                raise Misdeal(f"its scores are {found!r:.100}, and there must be {wanted}")
            if any(score < least for score, least in zip(given, worst, strict=True)):
                raise Misdeal(f"its scores are {found!r:.100}, so a forfeit is not the worst")
            self.ruleset.check_partners("scores", given)
        charged = [worst[s] if s in self.forfeited else given[s] for s in range(self.seats)]
        return tuple(int(score) if score == math.floor(score) else score for score in charged)

    def ends_match(self) -> bool:
        """Say whether the finished game ends the match. It follows the play, and not a forfeit."""
        if not self.ruleset.features.ends_matches:
            return False
        with blaming(self.game.name):
            return bool(self.state.ends_match())


def settled(move: Move) -> Move:
    """Where an amount is needed and none was chosen, it is the least."""
    return move.at(move.least) if type(move) is RangedMove else move


def list_moves(moves: Sequence[Move], most: int = 12) -> str:
    """Return the first few moves on one line, for a message."""
    texts = [
        f"{move.text} {move.least} to {move.most}" if isinstance(move, RangedMove) else move.text
        for move in moves[:most]
    ]
    more = f" and {len(moves) - most:,} more" if len(moves) > most else ""
    return ", ".join(texts) + more


def by_side(
    places: Sequence[int], sides: Sequence[int], forfeited: Collection[int]
) -> tuple[int, ...]:
    """Return each seat's place, which is 1 plus the number of sides that did better.

    Those that forfeited all take the last place.
    """
    kept = {sides[seat]: place for seat, place in enumerate(places) if seat not in forfeited}
    return tuple(
        max(sides) + 1 if seat in forfeited else 1 + sum(other < place for other in kept.values())
        for seat, place in enumerate(places)
    )
