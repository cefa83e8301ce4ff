"""A match as its seats hear it, from its fixture to its records.

Every byte that a bot learns about play comes from here.
"""

from collections.abc import Sequence
from math import inf
from operator import add, itemgetter
from typing import NamedTuple

from croupier.v1 import referee_pb2 as pb
from referee import wire
from referee.cards import Hands
from referee.deals import derive, shuffled
from referee.errors import ANYTHING, DamagedRecord, blaming
from referee.game import NOBODY, Move
from referee.match import Match, settled
from referee.records import Fixture, Moment, Record
from referee.ruleset import Ruleset


def hands_for(ruleset: Ruleset, fixture: Fixture, number: int) -> Hands:
    if fixture.fixed:
        return fixture.fixed[number - 1]
    label = f"deal/{fixture.deal}/{number}"
    return ruleset.deal(shuffled(fixture.secret, label, tuple(ruleset.features.deck)))


class Table(Match):
    __slots__ = (  # Past 30 attributes, Python looks each one up the slow way.
        *("fixture", "time_bank", "listeners", "legal", "thinking", "mended", "script", "_ids"),
        *("_ended", "_spent", "_games_heard", "_events_heard", "_has_text", "_seeds", "_headings"),
        *("_tell", "_told"),
    )

    def __init__(self, ruleset: Ruleset, fixture: Fixture, time_bank: float = 0) -> None:
        self.fixture, self.time_bank = fixture, time_bank
        seats = range(len(fixture.bots))
        # No card goes into an id or a seed.
        self._ids = [self._derive(f"table/{fixture.match}/{seat}").hex() for seat in seats]
        self._ended: list[tuple[Sequence[wire.Told], wire.Outcome]] = []
        self._tell = wire.teller(len(seats))
        self._spent = [0.0 for _ in seats]  # In the match's earlier games.
        self.listeners = [0 for _ in seats]
        """The process that each seat's news has gone to."""
        # How far each seat has heard: whole games, then events of the game after those.
        self._games_heard = [0 for _ in seats]
        self._events_heard = [0 for _ in seats]
        self.legal: Sequence[Move] = ()
        """The moves offered by the latest turn."""
        self._has_text = ruleset.features.text
        super().__init__(ruleset, hands_for(ruleset, fixture, 1), fixture.secret, fixture.deal)

    def _derive(self, label: str) -> bytes:
        return derive(self.fixture.secret, label)[:8]

    def deal(self, hands: Hands) -> None:
        super().deal(hands)
        seats, number, done = range(self.seats), self.number, self.fixture.done
        # Rotations that share deals share seeds, which lowers noise.
        label = f"seed/{self.fixture.deal}/{number}"
        self._seeds = [int.from_bytes(self._derive(f"{label}/{seat}")) for seat in seats]
        self._headings = [
            wire.heading(self._ids[seat], seat, number, self.ruleset) for seat in seats
        ]
        self._told: list[wire.Told] = []  # As many of the events as have been needed.
        self.thinking = [0.0] * self.seats
        self.mended: list[int] = []
        self.script = done[number - 1] if number <= len(done) else None
        """The stored game, when an interrupted match is being played back.

        Its bots are asked again, so that they come to remember just what they would have. But
        it is the stored moves and forfeits that count.
        """

    def next_game(self) -> None:
        self.deal(hands_for(self.ruleset, self.fixture, self.number + 1))

    def answer(self, move: Move) -> None:
        """The seat that was asked has chosen."""
        self.play(self._scripted_move() if self.script else move)

    def follow_script(self) -> bool:
        """Play the stored move without asking, if the seat to move has forfeited either time."""
        assert self.script
        side = self.ruleset.partners[self.to_move]
        stored = any(f.seat in side and f.move <= len(self.moves) for f in self.script.faults)
        if stored or self.to_move in self.forfeited:
            self.play(self._scripted_move())
            return True
        return False

    def _scripted_move(self) -> Move:
        assert self.script
        played = len(self.moves)
        move = self.find(self.script.moves[played]) if played < len(self.script.moves) else None
        if move is None:
            raise DamagedRecord(f"the stored {self.script.name} breaks the rules: it is damaged")
        return move

    def end_game(self) -> Record:
        if self.script:
            self.faults, self.mended = list(self.script.faults), list(self.script.mended)
            self.thinking = list(self.script.thinking or self.thinking)
            self.forfeited = {s for fault in self.faults for s in self.ruleset.partners[fault.seat]}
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
            luck=self.script.luck if self.script else self.luck(),
            mended=tuple(self.mended),
        )
        with blaming(self.game.name):
            self._told += map(self._tell, self.events[len(self._told) :])
        self._ended.append((self._told, (self.number, record.places, record.scores)))
        self._spent = list(map(add, self._spent, self.thinking))
        return record

    def time_left(self) -> float:
        """In the bank of the seat that is to move."""
        seat = self.to_move
        return self.time_bank - self._spent[seat] - self.thinking[seat] if self.time_bank else inf

    def hand_to(self, seat: int, process: int) -> None:
        """A process that is new to this seat must hear the match from the start."""
        if self.listeners[seat] != process:
            self.listeners[seat] = process
            self._games_heard[seat] = self._events_heard[seat] = 0

    def has_news(self, seat: int) -> bool:
        return self._games_heard[seat] < len(self._ended)

    def moment(self, seat: int, number: int, move: int) -> Moment | None:
        """None for a game that is only being played back."""
        known = number <= len(self.fixture.done)
        return None if known else Moment(self.fixture.match, number, move, seat)

    def moments_of_ends(self, seat: int) -> list[Moment | None]:
        """Of those that `ends` will give."""
        numbers = range(self._games_heard[seat] + 1, len(self._ended) + 1)
        return [self.moment(seat, number, 0) for number in numbers]

    def ends(self, seat: int, closing: bool = False) -> list[bytes]:
        """The ends of games that this seat has not heard. They go before its next turn."""
        parts = []
        for number in range(self._games_heard[seat] + 1, len(self._ended) + 1):
            events, outcome = self._ended[number - 1]
            unheard = map(itemgetter(seat), events[self._events_heard[seat] :])
            last = closing and number == len(self._ended)
            try:
                parts.append(wire.game_end(self._ids[seat], seat, unheard, outcome, last))
            except ANYTHING as error:
                raise self.blame(error) from None
            self._games_heard[seat], self._events_heard[seat] = number, 0
        return parts

    def turn(self, turn_id: int) -> bytes:
        """The question for the seat that is to move. Asked again, it has the same seed."""
        seat, state, told, heard = self.to_move, self.state, self._told, self._events_heard
        # Squaring mixes the count of moves into the middle bits.
        mixed = self._seeds[seat] + len(self.moves) * 0x9E3779B97F4A7C15
        seed = mixed * mixed >> 48 & 0xFFFFFFFF
        try:
            told += map(self._tell, self.events[len(told) :])
            unheard, heard[seat] = map(itemgetter(seat), told[heard[seat] :]), len(told)
            self.legal = state.moves() or self.legal_moves()
            view, shared = state.view(seat), self._headings[seat]
            if self._has_text:
                shared += wire.text(state.text(seat))
            if self.time_bank:
                shared += wire.time_left(self.time_left())
            return wire.turn(turn_id, seed, shared, unheard, view, self.legal)
        except ANYTHING as error:
            raise self.blame(error) from None


class HeardTurn(NamedTuple):
    """A turn as a client has it."""

    message: pb.Turn
    welcome: pb.Welcome


def heard_turn(table: Table, turn_id: int = 1) -> pb.Turn:
    """The next question, as its seat reads it. Any ends of games before it are passed over."""
    batch = wire.batch([*table.ends(table.to_move), table.turn(turn_id)])
    return pb.PlayResponse.FromString(batch).batch.turns[0]


class Rehearsal(Table):
    """One seat is asked its turns as far as a given one, and nothing counts.

    The moves before that turn are the fixture's stored ones. If it comes after them all, the seat
    is asked only that one, as a new process would be.
    """

    def __init__(self, ruleset: Ruleset, fixture: Fixture, time_bank: float, move: int) -> None:
        self._until = max(len(fixture.done), 1), move
        self.chosen: Move | None = None
        self.answers: list[str] = []
        super().__init__(ruleset, fixture, time_bank)

    def moment(self, seat: int, number: int, move: int) -> None:
        return None

    def _is_due(self) -> bool:
        return (self.number, len(self.moves)) == self._until

    def follow_script(self) -> bool:
        if self._is_due():
            return False
        if self.to_move in self.fixture.done[-1].movers[self._until[1] :][:1]:
            return super().follow_script()
        self.play(self._scripted_move())
        return True

    def answer(self, move: Move) -> None:
        self.answers.append(settled(move).text)
        if self._is_due():
            self.chosen, self.to_move = settled(move), NOBODY
        else:
            super().answer(move)
