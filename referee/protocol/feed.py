"""Tracks how much of a match each seat has been sent, so that it is sent each event once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from croupier.v1 import referee_pb2 as pb
from referee.engine.match import Match
from referee.engine.records import Record
from referee.game import Move, RangedMove
from referee.protocol import wire
from referee.protocol.encoder import Extras, TurnEncoder


class ReceivedTurn(NamedTuple):
    """A turn as a client has it."""

    message: pb.Turn
    welcome: pb.Welcome


class Feed:
    """The messages for one match's seats. Call `finish_game` before the match goes on."""

    def __init__(self, match: Match) -> None:
        self.match, self.encoder = match, TurnEncoder(match)
        # A seat has been sent some whole games, and then some events of the game after those.
        self._games_sent = [0] * match.seats
        self._events_sent = [0] * match.seats

    def finish_game(self, record: Record | None = None) -> Record:
        """Queue the finished game's end for every seat, and return its record."""
        record = record or self.match.record()
        self.encoder.finish_game(record)
        return record

    def rewind(self, seat: int) -> None:
        """Start a seat's messages again from the first game, as a new process needs."""
        self._games_sent[seat] = self._events_sent[seat] = 0

    def unsent_games(self, seat: int) -> list[int]:
        """Return the numbers of the finished games whose ends this seat has not been sent."""
        unsent = self.encoder.finished_games[self._games_sent[seat] :]
        return [number for _, (number, _, _) in unsent]

    def has_unsent_ends(self, seat: int) -> bool:
        return self._games_sent[seat] < len(self.encoder.finished_games)

    def skip_game_ends(self, seat: int, but: int = 0) -> None:
        """Pass over the ends that this seat has not been sent, or all but the last few."""
        if (skipped := len(self.encoder.finished_games) - but) > self._games_sent[seat]:
            self._games_sent[seat], self._events_sent[seat] = skipped, 0

    def game_ends(self, seat: int, closing: bool = False) -> list[bytes]:
        """Take the game ends that must go before this seat's next turn."""
        finished, parts = len(self.encoder.finished_games), []
        for index in range(self._games_sent[seat], finished):
            is_last = closing and index == finished - 1
            parts.append(self.encoder.game_end(seat, index, self._events_sent[seat], is_last))
            self._games_sent[seat], self._events_sent[seat] = index + 1, 0
        return parts

    def turn(
        self,
        turn_id: int,
        time_left: float | None = None,
        extras: Extras | None = None,
        seat: int | None = None,
        refusal: str = "",
    ) -> bytes:
        """Take the turn for the seat that is to move, or for another that chooses with it."""
        match, sent = self.match, self._events_sent
        seat = match.to_move if seat is None else seat
        encoded = self.encoder.turn(turn_id, seat, sent[seat], time_left, extras, refusal)
        sent[seat] = len(match.events)
        return encoded

    def decoded_batch(
        self, turn_id: int = 1, time_left: float | None = None, extras: Extras | None = None
    ) -> pb.Batch:
        """Take all that is due to the seat to move, as its client would read it."""
        parts = [*self.game_ends(self.match.to_move), self.turn(turn_id, time_left, extras)]
        return pb.PlayResponse.FromString(wire.batch(parts)).batch

    def decoded_turn(
        self, turn_id: int = 1, time_left: float | None = None, extras: Extras | None = None
    ) -> pb.Turn:
        """Like `decoded_batch`, but pass over any game ends."""
        return self.decoded_batch(turn_id, time_left, extras).turns[0]


class FixedTurn(NamedTuple):
    """A turn that was made outside the table at which it is asked."""

    turn: pb.Turn
    words: Callable[[], str]
    """It returns the turn's text, for a bot that asks for that."""
    ends: Sequence[pb.GameEnd] = ()
    """What the bot is told first."""


class FixedFeed(Feed):
    """It gives turns that were made elsewhere, in place of its match's own."""

    def __init__(self, match: Match, script: Sequence[FixedTurn]) -> None:
        super().__init__(match)
        self._left = iter(script)
        self.go_on()

    def go_on(self) -> bool:
        """Go on to the next turn, and say whether there was one."""
        if fixed := next(self._left, None):
            self._turn, self._words, self._ends = fixed
        return bool(fixed)

    def unsent_games(self, seat: int) -> list[int]:
        return [end.number for end in self._ends]

    def has_unsent_ends(self, seat: int) -> bool:
        return bool(self._ends)

    def skip_game_ends(self, seat: int, but: int = 0) -> None:
        self._ends = ()

    def game_ends(self, seat: int, closing: bool = False) -> list[bytes]:
        ends, self._ends = self._ends, ()
        return [pb.Batch(ends=[end]).SerializeToString() for end in ends]

    def turn(
        self,
        turn_id: int,
        time_left: float | None = None,
        extras: Extras | None = None,
        seat: int | None = None,
        refusal: str = "",
    ) -> bytes:
        self.encoder.offered = [
            RangedMove(move.text, move.range.least, move.range.most)
            if move.HasField("range")
            else Move(move.text)
            for move in self._turn.moves
        ]
        (turn := (batch := pb.Batch()).turns.add()).CopyFrom(self._turn)
        turn.id, turn.refusal = turn_id, refusal
        if extras and extras.text:
            turn.text = self._words()
        return batch.SerializeToString()
