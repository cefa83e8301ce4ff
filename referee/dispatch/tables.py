"""The open tables: playing each on to its next question, forfeits, probation and the bench."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count

from referee.dispatch.bot_status import Trouble
from referee.dispatch.events import Open
from referee.dispatch.orders import Closed, GameEnded, Order
from referee.dispatch.settings import TableSettings
from referee.dispatch.slot import Slot
from referee.dispatch.table import Rehearsal, Seat, Table
from referee.engine.records import BENCHED, REPLAYED, Notice
from referee.errors import RefereeError
from referee.game import NOBODY, Move


class Tables:
    """Between two events, the seat that is to move at each open table is with its slot.

    So are any seats that choose at the same time, until they have answered.
    """

    def __init__(
        self,
        settings: TableSettings,
        emit: Callable[[Order], None],
        is_absent: Callable[[str], bool],
        note_benching: Callable[[], None],
    ) -> None:
        self._settings, self._emit, self._is_absent = settings, emit, is_absent
        self._note_benching = note_benching
        self._slots: dict[Table, Sequence[Slot]] = {}  # By seat. The oldest table is first.
        self._ages: dict[Table, int] = {}
        self._next_age = count()
        self.games_ended = 0

    def age(self, seat: Seat) -> int:
        return self._ages.get(seat.table, 0)

    def __len__(self) -> int:
        return len(self._slots)

    @property
    def seating(self) -> Mapping[Table, Sequence[Slot]]:
        return self._slots

    def open(self, request: Open, slots: Sequence[Slot]) -> None:
        fixture = request.fixture
        try:
            table = Table(self._settings, fixture, request.rehearsal)
        except RefereeError as error:
            return self._emit(Closed(fixture, error))
        self._slots[table], self._ages[table] = slots, next(self._next_age)
        for slot in slots:
            slot.seats += 1
        return self._advance(table)

    def hand_back(self, seat: Seat, outcome: Move | Trouble | None = None) -> None:
        """Take a seat back from its slot, with what came of its turn, and play on."""
        seat.is_asked, seat.outcome = False, outcome
        if not seat.table.is_closed:
            self._advance(seat.table)

    def _advance(self, table: Table) -> None:
        """Play on until a bot has to be asked or the match is over."""
        slots, match = self._slots[table], table.match
        try:
            while True:
                if (number := match.to_move) == NOBODY:
                    if not self._end_game(table):
                        return None
                elif (seat := table.seats[number]).is_asked:
                    return None
                elif seat.outcome:
                    table.apply(seat)
                    if table.rehearsal and table.rehearsal.is_over:
                        return self.close(table)
                elif table.stored_game and table.play_stored_move_unasked():
                    continue
                elif number in match.forfeited:
                    match.play_passively()
                elif benched := slots[number].status.benched:
                    match.forfeit(benched, BENCHED)
                elif table.time_bank and seat.time_left() <= 0:
                    match.forfeit("timeout", "its time bank for this match was empty")
                else:
                    slots[number].queue(seat)
                    return self._ask_the_other_choosers(table) if match.is_simultaneous else None
        except RefereeError as error:
            return self.close(table, error)

    def _ask_the_other_choosers(self, table: Table) -> None:
        """Ask them now, so that none of them waits for another, or can tell how long that took."""
        if table.stored_game or table.rehearsal:
            return
        for number in table.match.choosers():
            seat, slot = table.seats[number], self._slots[table][number]
            is_out = number in table.match.forfeited or slot.status.benched or seat.time_left() <= 0
            if not (is_out or seat.is_asked or seat.outcome):
                slot.queue(seat)

    def refuse(self, seat: Seat, reason: str) -> None:
        """After an illegal answer, ask again, or play the most passive move, or charge a fault."""
        table = seat.table
        if seat.retries < self._settings.retries and not table.is_closed and seat.time_left() > 0:
            seat.retries, seat.refusal = seat.retries + 1, reason
            self._slots[table][seat.number].queue(seat)
        elif self._settings.mends and not table.rehearsal:
            seat.is_mended = True
            self.hand_back(seat, seat.offered[0])
        else:
            self.charge(seat, Trouble("illegal", reason))

    def _end_game(self, table: Table) -> bool:
        """Report the finished game, and say whether the match goes on."""
        if table.rehearsal and not table.stored_game:
            self.close(table)
            return False
        record, slots = table.end_game(), self._slots[table]
        if not table.stored_game:
            self._emit(GameEnded(table.fixture, record))
        elif not table.rehearsal:
            self._emit(Notice("", REPLAYED, ""))
        self.games_ended += 1
        forfeited = {record.bots[fault.seat] for fault in record.faults} if record.faults else ()
        for slot in slots:
            if slot.status.bot not in forfeited and not slot.status.benched:
                slot.status.streak = slot.status.excuses = 0
                slot.finished_a_game = True
        has_more = record.number < self._settings.games and not record.ends_match
        if has_more and not any(map(self._is_absent, table.fixture.bots)):
            table.next_game()
            return True
        for seat, slot in zip(table.seats, slots, strict=True):
            slot.note_closing(seat)
        self.close(table)
        return False

    def close(
        self, table: Table, error: RefereeError | None = None, fault: Trouble | None = None
    ) -> None:
        if table.is_closed:
            return
        table.is_closed = True
        del self._ages[table]
        for slot in self._slots.pop(table):
            slot.seats -= 1
        said = table.rehearsal or Rehearsal(0)
        self._emit(Closed(table.fixture, error, said.answers, said.note, fault))

    def focus(self) -> Table | None:
        """Return the one table at which bots on probation play.

        Sharing it keeps them from deadlock.
        """
        for table, slots in self._slots.items():
            if any(slot.status.on_probation for slot in slots):
                return table
        return None

    def charge(self, seat: Seat, trouble: Trouble) -> None:
        """Forfeit the game for a seat that was asked."""
        if (table := seat.table).is_closed:
            return None
        status = self._slots[table][seat.number].status
        status.last_trouble = trouble
        if table.rehearsal:
            return self.close(table, fault=trouble)
        is_new = table is self.focus() if status.on_probation else seat.streak == status.streak
        if is_new or not status.streak:
            status.streak += 1
        if not table.stored_game:
            where = f"match {table.fixture.match}, game {table.match.number}"
            self._emit(Notice(status.bot, "fault", f"forfeits {where}: {trouble.detail}"))
        if status.should_be_benched() and not status.benched:
            status.benched = trouble.kind
            self._note_benching()
            news = "keeps faulting, so it forfeits its other games"
            self._emit(Notice(status.bot, "bench", news))
        return self.hand_back(seat, trouble)
