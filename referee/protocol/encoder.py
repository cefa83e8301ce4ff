"""Encodes one match as the turns and game ends that its seats are sent.

Every byte that a bot learns about play comes from here.
"""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from referee.deals import derive
from referee.engine.match import Match
from referee.engine.records import Record
from referee.errors import ANYTHING, Misdeal, blaming
from referee.game import Move
from referee.protocol import wire
from referee.protocol.prompt import prompt


class Extras(NamedTuple):
    """What a turn has only for a bot that has asked for it."""

    text: bool = False
    history: bool = False


class TurnEncoder:
    """It encodes each event once, and keeps the bytes for every seat that will be sent it."""

    def __init__(self, match: Match) -> None:
        self._match, seats = match, range(match.seats)
        self._has_text, self._has_decisions = match.ruleset.features.text, match.game.has_decisions
        self._as_heard_by = [itemgetter(seat) for seat in seats]
        # No card goes into a table's id or a seed.
        self._table_ids = [self._derive(f"table/{match.fixture.match}/{s}").hex() for s in seats]
        self.finished_games: list[tuple[Sequence[wire.EncodedEvent], wire.Outcome]] = []
        self.offered: Sequence[Move] = ()
        """The legal moves of the latest turn, which an answer's index refers to."""
        self._begin_game()

    def _derive(self, label: str) -> bytes:
        return derive(self._match.fixture.secret, label)[:8]

    def _begin_game(self) -> None:
        match, seats = self._match, range(self._match.seats)
        self._number = match.number
        # Rotations that share deals share seeds, which lowers the noise between them.
        label = f"seed/{match.fixture.deal}/{match.number}"
        self._seeds = [int.from_bytes(self._derive(f"{label}/{seat}")) for seat in seats]
        self._headings = [
            wire.heading(self._table_ids[seat], seat, match.number, match.ruleset) for seat in seats
        ]
        self._events: list[wire.EncodedEvent] = []

    def rename_table(self, seat: int, label: str = "") -> None:
        """Give a seat's table a new id, so that its bot takes it for one that it has not met."""
        match = self._match
        self._table_ids[seat] = self._derive(f"table/{self._table_ids[seat]}{label}").hex()
        self._headings[seat] = wire.heading(
            self._table_ids[seat], seat, self._number, match.ruleset
        )

    def turn(
        self,
        turn_id: int,
        seat: int,
        first_event: int,
        time_left: float | None,
        extras: Extras | None,
        refusal: str,
    ) -> bytes:
        """Encode the question for one of the choosers, with the game's events from `first_event`.

        A turn that is asked again has the same seed.
        """
        match = self._match
        if match.number != self._number:
            self._begin_game()
        state, events, moves_before = match.state, self._events, len(match.moves)
        try:
            if seat == match.to_move:
                self.offered = state.moves() or match.legal_moves()
            else:
                moves_before += match.choosers().index(seat)
                self.offered = match.legal_moves(seat)
            if not self._has_decisions and (self.offered[1:] or self.offered[0].bounds):
                raise Misdeal("its `has_decisions` is False, but it gave a seat a choice")
            # Squaring mixes the count of moves into the middle bits.
            mixed = self._seeds[seat] + moves_before * 0x9E3779B97F4A7C15
            seed = mixed * mixed >> 48 & 0xFFFFFFFF
            events += wire.events(match.events[len(events) :], match.seats)
            fields = self._headings[seat]
            if extras and extras.text:
                fields += wire.text(prompt(match, seat, self.offered))
            elif self._has_text:
                fields += wire.text(state.text(seat))
            if time_left is not None:
                fields += wire.time_left(time_left)
            if extras and extras.history:
                fields += wire.history(map(self._as_heard_by[seat], events[:first_event]))
            if refusal:
                fields += wire.refusal(refusal)
            own_events = map(self._as_heard_by[seat], events[first_event:])
            return wire.turn(turn_id, seed, fields, own_events, state.view(seat), self.offered)
        except ANYTHING as error:
            raise match.blame(error) from None

    def finish_game(self, record: Record) -> None:
        """Keep the finished game's events, since a seat may be sent them much later."""
        match = self._match
        if match.number != self._number:
            self._begin_game()
        with blaming(match.game.name):
            self._events += wire.events(match.events[len(self._events) :], match.seats)
        self.finished_games.append((self._events, (record.number, record.places, record.scores)))

    def game_end(self, seat: int, index: int, first_event: int, closes_table: bool) -> bytes:
        """Encode the end of one of the finished games, with its events from `first_event` on."""
        events, outcome = self.finished_games[index]
        own_events = map(self._as_heard_by[seat], events[first_event:])
        try:
            return wire.game_end(self._table_ids[seat], seat, own_events, outcome, closes_table)
        except ANYTHING as error:
            raise self._match.blame(error) from None
