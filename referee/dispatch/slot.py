"""A bot in one seat of one rotation: its waiting turns, and the process that answers them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from math import inf

from croupier.v1 import referee_pb2 as pb
from referee.dispatch.answers import Illegal, chosen_mix, chosen_move, parse
from referee.dispatch.bot_status import BotStatus, Trouble, Wishes
from referee.dispatch.clock import MARGIN, Clock
from referee.dispatch.orders import Release, Send
from referee.dispatch.settings import TableSettings
from referee.dispatch.table import Seat, Table
from referee.dispatch.turn_clocks import TurnClocks
from referee.engine.records import LogTag
from referee.errors import GameError
from referee.game import Move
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


class Phase(Enum):
    """Any phase but `VACANT` leads to `ENDING` on a fault, and that leads back to `VACANT`."""

    VACANT = auto()  # To STARTING, when there is work.
    STARTING = auto()  # To WARMING, or else to IDLE, when the process has joined.
    WARMING = auto()  # To IDLE, when it has answered the warm-up turns.
    IDLE = auto()  # To THINKING, when it is sent turns.
    THINKING = auto()  # To IDLE, when it has answered them all.
    ENDING = auto()


class FaultLocator:
    """Finds which of several open turns caused a fault, by asking them again one at a time.

    The first answer is held back: if no turn fails again, that one takes the forfeit, so that a
    crash buys no second try.
    """

    def __init__(self, suspects: Sequence[Seat], trouble: Trouble) -> None:
        self.suspects = deque(suspects)
        self.trouble = trouble
        self.held: tuple[Seat, Move] | None = None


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
        self.wishes = Wishes()
        self.turn_clocks = TurnClocks()
        """They stand in for `clock` while it works concurrently."""
        # Each seat in which it is to move is in one of these three.
        self.waiting: list[Seat] = []
        self.asked: dict[int, Seat] = {}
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
        self.wishes, self.turn_clocks = Wishes(), TurnClocks()
        self._busy.pop(self, None)

    @property
    def is_concurrent(self) -> bool:
        """Whether it is given turns while others are open, each with a clock of its own."""
        return bool(self.wishes.concurrency) and not self.locator

    @property
    def needs_no_job(self) -> bool:
        """Whether its process mostly waits, so that it takes no processor from another bot."""
        is_playing = self.phase in (Phase.IDLE, Phase.THINKING)
        return self.is_concurrent and is_playing and not self.turn_clocks.is_computing

    @property
    def is_spare(self) -> bool:
        """Whether it has no table, and owes no answer."""
        return not (self.seats or self.asked)

    def queue(self, seat: Seat) -> None:
        seat.is_asked = True
        self.waiting.append(seat)

    def take(self, focus: Table | None, age: Callable[[Seat], int], most: int = 0) -> list[Seat]:
        """Take the next seats to ask. Older tables go first, so that games finish steadily."""
        if self.locator:
            return [self.locator.suspects.popleft()]
        if focus and (seat := next((each for each in self.waiting if each.table is focus), None)):
            self.waiting.remove(seat)
            return [seat]
        # Short matches can close faster than full batches carry their ends. Small ones catch up.
        most = most or min(
            self._batch_size, MAX_TURNS if len(self._pending_game_ends) < MAX_TURNS else 16
        )
        self.waiting.sort(key=age)
        taken, self.waiting = self.waiting[:most], self.waiting[most:]
        return taken

    def batch(
        self, seats: list[Seat], broken: Callable[[Table, GameError], None], now: float
    ) -> Send:
        """Open a turn for each seat."""
        wishes, process, asked, turn_id = self.wishes, self.process, self.asked, self._last_id
        most_ends, is_concurrent = max(MAX_ENDS, 2 * wishes.turns_at_once), self.is_concurrent
        log_tags, parts = self._take_game_ends(most_ends)
        ends, size, already_open = len(parts), 0, len(asked)
        for seat in seats:
            table, number, own_ends = seat.table, seat.number, 0
            feed = table.feed
            if table.is_closed:
                continue
            if seat.process != process:
                seat.assign(process)
            try:
                if feed.has_unsent_ends(number):
                    if wishes.skips_ends or wishes.stateless:
                        feed.skip_game_ends(number)
                    elif len(asked) > already_open and (ends >= most_ends or size > MAX_BYTES):
                        self.waiting.append(seat)
                        continue
                    else:
                        log_tags += seat.log_tags_for_game_ends()
                        news = feed.game_ends(number)
                        parts += news
                        own_ends = len(news)
                        ends, size = ends + own_ends, size + sum(map(len, news))
                turn_id = turn_id % 0x7FFFFFFF + 1
                time_left = seat.time_left() if table.time_bank else None
                parts.append(feed.turn(turn_id, time_left, wishes.extras, number, seat.refusal))
                asked[turn_id], seat.offered = seat, feed.encoder.offered
                if is_concurrent:
                    seat.streak = self.status.streak
                    self.turn_clocks.start(turn_id, self._limit(seat, own_ends), now)
            except GameError as error:
                broken(table, error)
        self._ends = 0 if is_concurrent else ends
        self._last_id, self._count, self._since = turn_id, len(asked) - already_open, 0
        self.status.turns += self._count
        return self._message(parts, log_tags)

    def _take_game_ends(self, most: float) -> tuple[list[LogTag | None], list[bytes]]:
        log_tags, parts = list[LogTag | None](), list[bytes]()
        while self._pending_game_ends and len(parts) < most:
            when, ends = self._pending_game_ends.popleft()
            log_tags += when
            parts += ends
        return log_tags, parts

    def _message(self, parts: list[bytes], of_ends: list[LogTag | None]) -> Send:
        if not self.status.is_marked or self.wishes.turns_at_once > 1:
            return Send(self.process, wire.batch(parts), self.finished_a_game)
        turns = (seat.log_tag_for_turn() for seat in self.asked.values())
        return Send(
            self.process, wire.batch(parts, True), self.finished_a_game, [*of_ends, *turns, None]
        )

    def read(self, message: bytes, arrived: float) -> Iterator[tuple[Seat, Move | Illegal]]:
        """Yield each answer's seat, with its move or else what is wrong with it.

        It raises `Illegal` if the process must end. The turn at fault is then first in `asked`.
        """
        answers, asked, is_concurrent = (
            parse(message).answers.answers,
            self.asked,
            self.is_concurrent,
        )
        if not answers:
            raise Illegal("it sent a message with no answers in it")
        spent = 0.0 if is_concurrent else self._end_silence(arrived) / len(answers)
        for answer in answers:
            if (seat := asked.pop(answer.turn, None)) is None:
                if answer.turn in self.turn_clocks.overdue:
                    del self.turn_clocks.overdue[answer.turn]
                    continue
                problem = "it was not asked that, or had answered it already"
                raise Illegal(f"it answered turn {answer.turn}, but {problem}")
            clock = self.clock
            if is_concurrent:
                clock = self.turn_clocks.clock_of(answer.turn)
                spent = self.turn_clocks.stop(answer.turn, arrived)
                self.status.slowest = max(self.status.slowest, spent)
            table, seat.note, seat.mix = seat.table, answer.note, None
            try:
                if answer.mix and not answer.mended:
                    seat.mix = chosen_mix(answer, seat.offered)
                move: Move | Illegal = (
                    seat.offered[0] if seat.mix else chosen_move(answer, seat.offered)
                )
            except Illegal as refusal:
                is_forgiven = self._settings.mends or seat.retries < self._settings.retries
                if self.locator or not (is_forgiven or is_concurrent):
                    self.asked = {answer.turn: seat, **asked}
                    raise
                move = refusal
                if clock:  # A turn has one clock, however often it is asked.
                    seat.clock_left = min(seat.clock_left, clock.left(arrived) - MARGIN)
            table.match.thinking[seat.number] += max(spent - TRIP, 0) if table.time_bank else spent
            if answer.mended and not isinstance(move, Illegal):
                seat.is_mended, move = True, seat.offered[0] if self._settings.mends else move
            yield seat, move

    def _end_silence(self, arrived: float) -> float:
        """Note that a message has come, and return the seconds of thinking that it took."""
        since = self._since or self.began
        silence, self._since = max(arrived - since, 0), max(arrived, since)
        ends, self._ends = self._ends, 0
        if self.asked:
            self.status.slowest = max(self.status.slowest, silence / (1 + ends))
        if not ends:
            return silence
        self.status.ends_heard += ends
        self.status.seconds_for_ends += silence
        return max(silence - self._time_not_counted(ends), 0)

    def take_expired(self, now: float) -> Iterator[Seat]:
        """Give up each concurrent turn whose own time has run out, and yield its seat."""
        for turn in self.turn_clocks.take_expired():
            seat = self.asked.pop(turn)
            seat.table.match.thinking[seat.number] += self.turn_clocks.stop(turn, now)
            seat.start_afresh()
            yield seat

    def silence_allowed(self) -> float:
        """Return the seconds within which the next answer is due, or 0 if there is no clock."""
        return self._limit(next(iter(self.asked.values())), self._ends)

    def _limit(self, seat: Seat, ends: int) -> float:
        move_time = min(self._settings.move_time or inf, seat.clock_left)
        for_a_move = move_time + self._time_for_ends(ends)
        limit = min(for_a_move, max(seat.time_left(), 0) + self._time_not_counted(ends))
        return 0 if limit == inf or self.status.untimed else limit + MARGIN

    def _time_for_ends(self, ends: int) -> float:
        """Each end has the time of a move.

        Ends that a new process hears again go at the bot's own pace instead. Otherwise a bot that
        hangs late in a long match would be waited for for hours.
        """
        each = self._settings.move_time or END_SECONDS
        again = max(ends - MAX_ENDS, 0)
        return (ends - again) * each + again * min(self.status.pace_of_ends, each)

    def _time_not_counted(self, ends: int) -> float:
        """Return the part of this silence that is not the turn's own thinking.

        Nobody can tell when a bot has done with an end. So a time bank pays for its own match's
        latest end, and the thinking times take in the ends of an ordinary batch.
        """
        counted = min(ends, 1 if self._settings.time_bank else MAX_ENDS)
        return self._time_for_ends(ends) - self._time_for_ends(counted)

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
        answered = {answer.turn for answer in answers if answer.HasField("move") or answer.mix}
        if not answers or len(answered & self.warming) < len(answers):
            raise Illegal("it did not answer its warm-up turn with a move")
        self.warming -= answered

    def charge_silence(self, now: float) -> None:
        """Charge the time so far to every open turn, because the process will not answer now."""
        silence = max(now - self.began - self._time_not_counted(self._ends), 0)
        for turn, seat in self.asked.items():
            spent = self.turn_clocks.stop(turn, now) if self.is_concurrent else silence
            seat.table.match.thinking[seat.number] += spent

    def learn_pace(self) -> None:
        """Size the next batch by the time that the last one took."""
        affordable = int(BATCH_SECONDS * self._count / max(self._since - self.began, 1e-6))
        self.status.slow = not affordable
        self._batch_size = max(1, min(affordable, 4 * self._batch_size, MAX_TURNS))

    def note_closing(self, seat: Seat) -> None:
        if self.phase in (Phase.IDLE, Phase.THINKING) and not self.wishes.skips_ends:
            seat.assign(self.process)
            if self.wishes.stateless:  # Its client must still learn that it can forget the table.
                seat.table.feed.skip_game_ends(seat.number, but=1)
            log_tags = seat.log_tags_for_game_ends()
            ends = seat.table.feed.game_ends(seat.number, closing=True)
            self._pending_game_ends.append((log_tags, ends))

    def release_order(self) -> Release:
        """Return the order to let its process go, with the ends that it has still to hear."""
        log_tags, parts = self._take_game_ends(inf)
        last_words = self._message(parts, log_tags) if parts else None
        return Release(self.process, last_words, len(parts) * self.status.pace_of_ends)
