"""One match that is being put to bots: who has been sent what, and the time that they have used."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from operator import add

from referee.dispatch.bot_status import Trouble
from referee.dispatch.settings import TableSettings
from referee.engine.luck import FinishedGame
from referee.engine.match import Match, settled
from referee.engine.mixes import Mix
from referee.engine.records import Fixture, LogTag, Record
from referee.errors import DamagedRecord
from referee.game import Move, find
from referee.protocol.feed import Feed, FixedFeed, FixedTurn

MAX_NOTE = 16_000


@dataclass
class Rehearsal:
    """A request to ask one seat its turns up to a given one. Nothing of it is recorded.

    The moves before that turn are the fixture's stored ones. If the turn comes after them all, the
    seat is asked only that one, as a new process would be.
    """

    move: int
    """The index of the wanted move, in the fixture's last stored game."""
    script: Sequence[FixedTurn] = ()
    """Turns to ask one after another, in place of that move's own."""
    answers: list[str] = field(default_factory=list)
    mixes: list[Mix | None] = field(default_factory=list)
    """For each answer, any probabilities that it was drawn from."""
    note: str = ""
    is_over: bool = False


@dataclass(eq=False, slots=True)
class Seat:
    """One seat at a table, and the state of any turn that it has open."""

    table: "Table"
    number: int
    process: int = 0
    """The process that its messages have gone to."""
    is_asked: bool = False
    """Whether it is with a slot, which is to get its answer."""
    offered: Sequence[Move] = ()
    streak: int = 0
    """Its bot's streak of faults when the turn was sent, if that bot has a concurrency."""
    retries: int = 0
    refusal: str = ""
    clock_left: float = inf
    """The seconds that its illegal answers have left of this turn's time."""
    note: str = ""
    is_mended: bool = False
    mix: Mix | None = None
    """If it is set, the move is still to be drawn from it, whichever one the outcome is."""
    outcome: Move | Trouble | None = None
    """What has come of the turn. It waits here for any seat that chooses before this one."""

    def time_left(self) -> float:
        """Return the seconds in its bank."""
        table = self.table
        spent = table.spent_in_earlier_games[self.number] + table.match.thinking[self.number]
        return table.time_bank - spent if table.time_bank else inf

    def assign(self, process: int) -> None:
        """Give it to a process. One that is new to it is sent the match from its start."""
        if self.process != process:
            self.process = process
            self.table.feed.rewind(self.number)

    def start_afresh(self) -> None:
        """Become a new table to the same process, which may still be at work on the old one."""
        self.table.feed.encoder.rename_table(self.number)
        self.table.feed.rewind(self.number)

    def _log_tag(self, game: int, move: int) -> LogTag | None:
        """Return the tag for what a bot prints at this point, or None if that is not kept."""
        fixture = self.table.fixture
        if self.table.rehearsal or game <= len(fixture.done):
            return None
        return LogTag(fixture.match, game, move, self.number)

    def log_tag_for_turn(self) -> LogTag | None:
        match = self.table.match
        ahead = 0 if self.number == match.to_move else match.choosers().index(self.number)
        return self._log_tag(match.number, len(match.moves) + ahead + 1)

    def log_tags_for_game_ends(self) -> list[LogTag | None]:
        """Return the log tag for each game end that it has not been sent yet."""
        return [self._log_tag(game, 0) for game in self.table.feed.unsent_games(self.number)]


class Table:
    """It holds a match, and the feed of that match's messages.

    If the fixture has stored games, its bots are asked those again, so that they come to remember
    just what they would have. It is still the stored moves and forfeits that count.
    """

    def __init__(
        self,
        settings: TableSettings,
        fixture: Fixture,
        rehearsal: Rehearsal | None = None,
        number: int = 1,
    ) -> None:
        """It begins with the game that has this number."""
        ruleset, self._settings = settings.ruleset, settings
        self.fixture, self.time_bank, self.rehearsal = fixture, settings.time_bank, rehearsal
        self.is_closed = False
        self.match = Match(ruleset, fixture, number)
        self.feed = Feed(self.match)
        if rehearsal and rehearsal.script:
            self.feed = FixedFeed(self.match, rehearsal.script)
        self.seats = [Seat(self, number) for number in range(ruleset.seats)]
        self.spent_in_earlier_games = [0.0] * ruleset.seats
        self.stored_game = self._find_stored_game()
        """The record of the game in progress, if it is only being played back."""

    def _find_stored_game(self) -> Record | None:
        done, number = self.fixture.done, self.match.number
        return done[number - 1] if number <= len(done) else None

    def start_game(self, number: int) -> None:
        self.match.start_game(number)
        self.stored_game = self._find_stored_game()

    def end_game(self) -> FinishedGame:
        match, stored = self.match, self.stored_game
        game = FinishedGame(stored, match.state, match.chance) if stored else match.finished()
        spent = self.feed.finish_game(game.record).thinking or match.thinking
        self.spent_in_earlier_games = list(map(add, self.spent_in_earlier_games, spent))
        return game

    def apply(self, seat: Seat) -> None:
        """Play or charge the outcome of the seat that is to move."""
        match, outcome, seat.outcome = self.match, seat.outcome, None
        is_playing = seat.number not in match.forfeited  # Its partner may just have forfeited.
        if seat.note or seat.retries or seat.is_mended:
            if is_playing:
                self._record_remarks(seat, isinstance(outcome, Move))
            seat.note, seat.refusal, seat.retries, seat.is_mended = "", "", 0, False
        seat.clock_left, mix, seat.mix = inf, seat.mix, None
        if not (outcome and is_playing):
            return
        if isinstance(outcome, Trouble):
            match.forfeit(outcome.kind, outcome.detail)
            return
        if mix:
            outcome = find(seat.offered, match.draw(mix)) or outcome
        if rehearsal := self.rehearsal:
            rehearsal.answers.append(settled(outcome).text)
            rehearsal.mixes.append(mix)
            rehearsal.note = match.notes.pop(len(match.moves), "")
            if isinstance(self.feed, FixedFeed) and self.feed.go_on():
                return
            rehearsal.is_over = self._is_at_rehearsed_turn()
            if rehearsal.is_over:
                return
        match.play(self._stored_move() if self.stored_game else outcome)

    def _record_remarks(self, seat: Seat, has_move: bool) -> None:
        match, index = self.match, len(self.match.moves)
        match.retried += [index] * seat.retries
        if seat.is_mended and has_move:
            match.mended.append(index)
        kept = sum(len(note) for at, note in match.notes.items() if match.movers[at] == seat.number)
        if note := seat.note[: min(MAX_NOTE, self._settings.notes - kept)]:
            match.notes[index] = note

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
