"""One match that is being put to bots: who has been sent what, and the time that they have used."""

from dataclasses import dataclass, field
from math import inf
from operator import add

from croupier.v1 import referee_pb2 as pb
from referee.engine.match import Match, settled
from referee.engine.records import Fixture, LogTag, Record
from referee.errors import DamagedRecord
from referee.game import Move
from referee.protocol.feed import Feed, FixedFeed
from referee.ruleset import Ruleset


@dataclass
class Rehearsal:
    """A request to ask one seat its turns up to a given one. Nothing of it is recorded.

    The moves before that turn are the fixture's stored ones. If the turn comes after them all, the
    seat is asked only that one, as a new process would be.
    """

    move: int
    """The index of the wanted move, in the fixture's last stored game."""
    turn: pb.Turn | None = None
    """A turn to ask in place of that move's own."""
    answers: list[str] = field(default_factory=list)
    is_over: bool = False


class Table:
    """It holds a match, and the feed of that match's messages.

    If the fixture has stored games, its bots are asked those again, so that they come to remember
    just what they would have. It is still the stored moves and forfeits that count.
    """

    def __init__(
        self,
        ruleset: Ruleset,
        fixture: Fixture,
        time_bank: float = 0,
        rehearsal: Rehearsal | None = None,
    ) -> None:
        self.fixture, self.time_bank, self.rehearsal = fixture, time_bank, rehearsal
        self.match = Match(ruleset, fixture)
        given = rehearsal and rehearsal.turn
        self.feed = FixedFeed(self.match, given) if given else Feed(self.match)
        self.processes = [0] * ruleset.seats
        """The process that each seat's messages have gone to."""
        self._spent_in_earlier_games = [0.0] * ruleset.seats
        self.stored_game = self._find_stored_game()
        """The record of the game in progress, if it is only being played back."""

    def _find_stored_game(self) -> Record | None:
        done, number = self.fixture.done, self.match.number
        return done[number - 1] if number <= len(done) else None

    def next_game(self) -> None:
        self.match.next_game()
        self.stored_game = self._find_stored_game()

    def end_game(self) -> Record:
        record = self.feed.finish_game(self.stored_game)
        spent = record.thinking or self.match.thinking
        self._spent_in_earlier_games = list(map(add, self._spent_in_earlier_games, spent))
        return record

    def time_left(self) -> float:
        """Return the seconds in the bank of the seat that is to move."""
        seat = self.match.to_move
        spent = self._spent_in_earlier_games[seat] + self.match.thinking[seat]
        return self.time_bank - spent if self.time_bank else inf

    def assign(self, seat: int, process: int) -> None:
        """Give a seat to a process. One that is new to it is sent the match from its start."""
        if self.processes[seat] != process:
            self.processes[seat] = process
            self.feed.rewind(seat)

    def _log_tag(self, seat: int, number: int, move: int) -> LogTag | None:
        """Return the tag for what a bot prints at this point, or None if that is not kept."""
        if self.rehearsal or number <= len(self.fixture.done):
            return None
        return LogTag(self.fixture.match, number, move, seat)

    def log_tag_for_turn(self) -> LogTag | None:
        match = self.match
        return self._log_tag(match.to_move, match.number, len(match.moves) + 1)

    def log_tags_for_game_ends(self, seat: int) -> list[LogTag | None]:
        """Return the log tag for each game end that this seat has not been sent yet."""
        return [self._log_tag(seat, number, 0) for number in self.feed.unsent_games(seat)]

    def answer(self, move: Move) -> None:
        """Take the answer of the seat that was asked."""
        if self.rehearsal:
            self.rehearsal.answers.append(settled(move).text)
            self.rehearsal.is_over = self._is_at_rehearsed_turn()
            if self.rehearsal.is_over:
                return
        self.match.play(self._stored_move() if self.stored_game else move)

    def play_stored_move_unasked(self) -> bool:
        """Play the stored game's next move if its seat need not be asked, and say if it was."""
        assert self.stored_game
        match, stored = self.match, self.stored_game
        if self._is_at_rehearsed_turn():
            return False
        side = match.ruleset.partners[match.to_move]
        had_forfeited = any(f.seat in side and f.move <= len(match.moves) for f in stored.faults)
        if had_forfeited or match.to_move in match.forfeited or self._is_another_seats_turn():
            match.play(self._stored_move())
            return True
        return False

    def _is_at_rehearsed_turn(self) -> bool:
        if not self.rehearsal or self.match.number != max(len(self.fixture.done), 1):
            return False
        return len(self.match.moves) == self.rehearsal.move

    def _is_another_seats_turn(self) -> bool:
        """Say whether a rehearsal has come to a seat other than the one that it asks."""
        if not self.rehearsal:
            return False
        movers, wanted = self.fixture.done[-1].movers, self.rehearsal.move
        return wanted >= len(movers) or movers[wanted] != self.match.to_move

    def _stored_move(self) -> Move:
        assert self.stored_game
        stored, played = self.stored_game, len(self.match.moves)
        move = self.match.find(stored.moves[played]) if played < len(stored.moves) else None
        if move is None:
            raise DamagedRecord(f"the stored {stored.name} breaks the rules: it is damaged")
        return move
