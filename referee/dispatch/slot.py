"""A bot in one seat of one rotation: its waiting turns, and the process that answers them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from math import inf

from google.protobuf.message import DecodeError

from croupier.v1 import referee_pb2 as pb
from referee.dispatch.bot_status import BotStatus, Trouble
from referee.dispatch.clock import MARGIN, Clock
from referee.dispatch.orders import Release, Send
from referee.dispatch.settings import TableSettings
from referee.dispatch.table import Table
from referee.engine.match import list_moves
from referee.engine.records import LogTag
from referee.errors import GameError
from referee.game import Move, RangedMove
from referee.protocol import wire

BATCH_SECONDS = 0.1
"""Batches are sized to take about this long, so slow bots get small ones."""
MAX_TURNS = 512
MAX_ENDS = 32
"""A batch has more only for a new process, which must hear a long match from its start."""
END_SECONDS = 1.0
"""The time for hearing a game's end, if there is no move time to go by."""
TRIP = 0.002
"""Seconds of each turn that are taken to be the way there and back, and cost a bank nothing."""
MAX_BYTES = 1024 * 1024
MAX_MESSAGE = 256 * 1024
"""The longest message that a bot may send."""


class Phase(Enum):
    """Any phase but `VACANT` leads to `ENDING` on a fault, and that leads back to `VACANT`."""

    VACANT = auto()  # To STARTING, when there is work.
    STARTING = auto()  # To WARMING, or else to IDLE, when the process has joined.
    WARMING = auto()  # To IDLE, when it has answered the warm-up turns.
    IDLE = auto()  # To THINKING, when it is sent turns.
    THINKING = auto()  # To IDLE, when it has answered them all.
    ENDING = auto()


class Illegal(Exception):
    """A message that is not one legal answer to each of some open turns."""


def parse(message: bytes) -> pb.PlayRequest:
    if len(message) > MAX_MESSAGE:
        raise Illegal(f"it sent {len(message):,} bytes; the limit is {MAX_MESSAGE:,}")
    try:
        return pb.PlayRequest.FromString(message)
    except DecodeError:
        raise Illegal("it sent bytes that are not a PlayRequest") from None


def _chosen(answer: pb.Answer, legal: Sequence[Move]) -> Move:
    index = answer.move
    if not (index or answer.HasField("move")):
        raise _refusal(answer.problem[:300] or "its answer held no move", legal)
    if index >= len(legal):
        raise _refusal(f"it answered {index}, but the moves are 0 to {len(legal) - 1}", legal)
    move = legal[index]
    if type(move) is not RangedMove or not answer.HasField("amount"):
        return move
    if not move.least <= answer.amount <= move.most:
        allowed = f"the amount must be from {move.least} to {move.most}"
        raise _refusal(f"it answered {move.text} {answer.amount}, but {allowed}", legal)
    return move.at(answer.amount)


def _refusal(problem: str, legal: Sequence[Move]) -> Illegal:
    """Return an error that says what the answer was, and what it could have been."""
    return Illegal(f"{problem}\nThe legal moves were: {list_moves(legal)}")


class FaultLocator:
    """Finds which of several open turns caused a fault, by asking them again one at a time.

    The first answer is held back: if no turn fails again, that one takes the forfeit, so that a
    crash buys no second try.
    """

    def __init__(self, suspects: Sequence[Table], trouble: Trouble) -> None:
        self.suspects = deque(suspects)
        self.trouble = trouble
        self.held: tuple[Table, Move] | None = None


class Slot:
    """A slot has its own process, which never meets a deal twice, or sees a partner's hand."""

    def __init__(
        self, status: BotStatus, busy: dict["Slot", None], settings: TableSettings
    ) -> None:
        """It keeps itself in `busy` while it is neither vacant nor idle."""
        self.status, self._busy, self._settings = status, busy, settings
        self.seats = 0
        """How many it holds at open tables."""
        self.phase = Phase.VACANT
        self.process = 0
        self.clock: Clock | None = None
        self.finished_a_game = False
        # Each table at which it is to move is in one of these three.
        self.waiting: list[Table] = []
        self.asked: dict[int, Table] = {}
        self.locator: FaultLocator | None = None
        self.unpaid_fault: Trouble | None = None
        """A fault with no turn open, for the next turn to pay."""
        self._pending_game_ends: deque[tuple[list[LogTag | None], list[bytes]]] = deque()
        """The last ends of tables that have closed."""
        self._ends = 0
        """How many ends of games it must hear before its next answer."""
        self.warming: set[int] = set()
        """The warm-up turns that it has still to answer."""
        self._last_id = 0
        self._batch_size = 1
        self._count = 0
        self.began = self._since = 0.0

    def enter(self, phase: Phase, now: float, limit: float = 0) -> None:
        self.phase, self.began = phase, now
        self.clock = Clock(limit, now) if limit else None
        if phase is Phase.IDLE:
            self._busy.pop(self, None)
        else:
            self._busy[self] = None

    def vacate(self) -> None:
        self.phase, self.process, self.clock, self._batch_size = Phase.VACANT, 0, None, 1
        self._pending_game_ends.clear()
        self.warming.clear()
        self._busy.pop(self, None)

    def take(self, focus: Table | None, age: Callable[[Table], int], most: int = 0) -> list[Table]:
        """Take the next tables to ask. Older ones go first, so that games finish steadily."""
        if self.locator:
            return [self.locator.suspects.popleft()]
        if focus and focus in self.waiting:
            self.waiting.remove(focus)
            return [focus]
        # Short matches can close faster than full batches carry their ends. Small ones catch up.
        most = most or min(
            self._batch_size, MAX_TURNS if len(self._pending_game_ends) < MAX_TURNS else 16
        )
        self.waiting.sort(key=age)
        taken, self.waiting = self.waiting[:most], self.waiting[most:]
        return taken

    def batch(self, tables: list[Table], broken: Callable[[Table, GameError], None]) -> Send:
        """Open a turn at each table."""
        log_tags, parts = self._take_game_ends(MAX_ENDS)
        ends, size, turn_id, process, asked = len(parts), 0, self._last_id, self.process, self.asked
        extras = self.status.wishes.extras
        for table in tables:
            seat, feed = table.match.to_move, table.feed
            if table.processes[seat] != process:
                table.assign(seat, process)
            try:
                if feed.has_unsent_ends(seat):
                    if asked and (ends >= MAX_ENDS or size > MAX_BYTES):
                        self.waiting.append(table)
                        continue
                    log_tags += table.log_tags_for_game_ends(seat)
                    news = feed.game_ends(seat)
                    parts += news
                    ends, size = ends + len(news), size + sum(map(len, news))
                turn_id = turn_id % 0x7FFFFFFF + 1
                time_left = table.time_left() if table.time_bank else None
                parts.append(feed.turn(turn_id, time_left, extras))
                asked[turn_id] = table
            except GameError as error:
                broken(table, error)
        self._ends = ends
        self._last_id, self._count, self._since = turn_id, len(asked), 0
        self.status.turns += len(asked)
        return self._message(parts, log_tags)

    def _take_game_ends(self, most: float) -> tuple[list[LogTag | None], list[bytes]]:
        log_tags, parts = list[LogTag | None](), list[bytes]()
        while self._pending_game_ends and len(parts) < most:
            when, ends = self._pending_game_ends.popleft()
            log_tags += when
            parts += ends
        return log_tags, parts

    def _message(self, parts: list[bytes], of_ends: list[LogTag | None]) -> Send:
        if not self.status.is_marked:
            return Send(self.process, wire.batch(parts), self.finished_a_game)
        turns = (table.log_tag_for_turn() for table in self.asked.values())
        return Send(
            self.process, wire.batch(parts, True), self.finished_a_game, [*of_ends, *turns, None]
        )

    def read(self, message: bytes, arrived: float) -> Iterator[tuple[Table, Move]]:
        """Yield each answer's table and move.

        After `Illegal`, the turn at fault is first in `asked`.
        """
        answers, asked = parse(message).answers.answers, self.asked
        if not answers:
            raise Illegal("it sent a message with no answers in it")
        since = self._since or self.began
        silence, self._since = max(arrived - since, 0), max(arrived, since)
        if asked:
            self.status.slowest = max(self.status.slowest, silence / (1 + self._ends))
        each = max(silence - self._time_not_counted(), 0) / len(answers)
        if self._ends:
            self.status.ends_heard += self._ends
            self.status.seconds_for_ends += silence
            self._ends = 0
        for answer in answers:
            table = asked.pop(answer.turn, None)
            if table is None:
                problem = "it was not asked that, or had answered it already"
                raise Illegal(f"it answered turn {answer.turn}, but {problem}")
            try:
                move = _chosen(answer, table.feed.encoder.offered)
            except Illegal:
                self.asked = {answer.turn: table, **asked}
                raise
            match = table.match
            match.thinking[match.to_move] += max(each - TRIP, 0) if table.time_bank else each
            if answer.mended:
                match.mended.append(len(match.moves))
            yield table, move

    def silence_allowed(self) -> float:
        """Return the seconds within which the next answer is due, or 0 if there is no clock."""
        for_a_move = (self._settings.move_time or inf) + self._time_for_ends(self._ends)
        in_the_bank = max(next(iter(self.asked.values())).time_left(), 0) + self._time_not_counted()
        limit = min(for_a_move, in_the_bank)
        return 0 if limit == inf else limit + MARGIN

    def _time_for_ends(self, ends: int) -> float:
        """Each end has the time of a move.

        Ends that a new process hears again go at the bot's own pace instead. Otherwise a bot that
        hangs late in a long match would be waited for for hours.
        """
        each = self._settings.move_time or END_SECONDS
        again = max(ends - MAX_ENDS, 0)
        return (ends - again) * each + again * min(self.status.pace_of_ends, each)

    def _time_not_counted(self) -> float:
        """Return the part of this silence that is not the turn's own thinking.

        Nobody can tell when a bot has done with an end. So a time bank pays for its own match's
        latest end, and the thinking times take in the ends of an ordinary batch.
        """
        counted = min(self._ends, 1 if self._settings.time_bank else MAX_ENDS)
        return self._time_for_ends(self._ends) - self._time_for_ends(counted)

    def warm_up(self, turns: Sequence[pb.Turn]) -> Send:
        """Ask these turns on what is left of its start-up time, with a move's time for each."""
        self.phase, self.warming = Phase.WARMING, {turn.id for turn in turns}
        self._last_id = max(self._last_id, *self.warming)
        if self.clock:
            self.clock.extend(len(turns) * (self._settings.move_time or self._settings.time_bank))
        return Send(self.process, pb.PlayResponse(batch=pb.Batch(turns=turns)).SerializeToString())

    def read_warm_up(self, message: bytes) -> None:
        """Check the answers to the warm-up turns.

        Any move will do, but a bot that gives none may be out of step with its turns.
        """
        answers = parse(message).answers.answers
        answered = {answer.turn for answer in answers if answer.HasField("move")}
        if not answers or len(answered & self.warming) < len(answers):
            raise Illegal("it did not answer its warm-up turn with a move")
        self.warming -= answered

    def charge_silence(self, now: float) -> None:
        """Charge the time so far to every open turn, because the process will not answer now."""
        silence = max(now - self.began - self._time_not_counted(), 0)
        for table in self.asked.values():
            table.match.thinking[table.match.to_move] += silence

    def learn_pace(self) -> None:
        """Size the next batch by the time that the last one took."""
        affordable = int(BATCH_SECONDS * self._count / max(self._since - self.began, 1e-6))
        self.status.slow = not affordable
        self._batch_size = max(1, min(affordable, 4 * self._batch_size, MAX_TURNS))

    def note_closing(self, table: Table, seat: int) -> None:
        if self.phase in (Phase.IDLE, Phase.THINKING):
            table.assign(seat, self.process)
            self._pending_game_ends.append(
                (table.log_tags_for_game_ends(seat), table.feed.game_ends(seat, closing=True))
            )

    def release_order(self) -> Release:
        """Return the order to let its process go, with the ends that it has still to hear."""
        log_tags, parts = self._take_game_ends(inf)
        last_words = self._message(parts, log_tags) if parts else None
        return Release(self.process, last_words, len(parts) * self.status.pace_of_ends)
