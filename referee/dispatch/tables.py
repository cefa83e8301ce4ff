"""The open tables: playing each on to its next question, forfeits, probation and the bench."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count

from referee.dispatch.bot_status import Trouble
from referee.dispatch.events import Open
from referee.dispatch.orders import Closed, GameEnded, Order
from referee.dispatch.settings import TableSettings
from referee.dispatch.slot import Slot
from referee.dispatch.table import Table
from referee.engine.records import BENCHED, REPLAYED, Notice
from referee.errors import RefereeError
from referee.game import NOBODY, Move


class Tables:
    """Between two events, every open table is with exactly one slot, which is to move there."""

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
        self.age = self._ages.__getitem__
        self.games_ended = 0

    def __len__(self) -> int:
        return len(self._slots)

    @property
    def seating(self) -> Mapping[Table, Sequence[Slot]]:
        return self._slots

    def open(self, request: Open, slots: Sequence[Slot]) -> None:
        ruleset, fixture = self._settings.ruleset, request.fixture
        try:
            table = Table(ruleset, fixture, self._settings.time_bank, request.rehearsal)
        except RefereeError as error:
            return self._emit(Closed(fixture, error))
        self._slots[table], self._ages[table] = slots, next(self._next_age)
        for slot in slots:
            slot.seats += 1
        return self.advance(table)

    def advance(self, table: Table, move: Move | None = None) -> None:
        """Play the answer, if any, and on until a bot has to be asked or the match is over."""
        slots, match = self._slots[table], table.match
        try:
            if move:
                table.answer(move)
                if table.rehearsal and table.rehearsal.is_over:
                    return self.close(table)
            while True:
                seat = match.to_move
                if seat == NOBODY:
                    if not self._end_game(table):
                        return None
                elif table.stored_game and table.play_stored_move_unasked():
                    continue
                elif seat in match.forfeited:
                    match.play_passively()
                elif benched := slots[seat].status.benched:
                    match.forfeit(benched, BENCHED)
                elif table.time_bank and table.time_left() <= 0:
                    match.forfeit("timeout", "its time bank for this match was empty")
                else:
                    return slots[seat].waiting.append(table)
        except RefereeError as error:
            return self.close(table, error)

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
        for seat, slot in enumerate(slots):
            slot.note_closing(table, seat)
        self.close(table)
        return False

    def close(
        self, table: Table, error: RefereeError | None = None, fault: Trouble | None = None
    ) -> None:
        del self._ages[table]
        for slot in self._slots.pop(table):
            slot.seats -= 1
        answers = table.rehearsal.answers if table.rehearsal else ()
        self._emit(Closed(table.fixture, error, answers, fault))

    def focus(self) -> Table | None:
        """Return the one table at which bots on probation play.

        Sharing it keeps them from deadlock.
        """
        for table, slots in self._slots.items():
            if any(slot.status.on_probation for slot in slots):
                return table
        return None

    def charge(self, table: Table, trouble: Trouble) -> None:
        """Forfeit the game for the seat that is to move."""
        status = self._slots[table][table.match.to_move].status
        status.last_trouble = trouble
        if table.rehearsal:
            return self.close(table, fault=trouble)
        if not status.streak or table is self.focus():
            status.streak += 1
        if not table.stored_game:
            where = f"match {table.fixture.match}, game {table.match.number}"
            self._emit(Notice(status.bot, "fault", f"forfeits {where}: {trouble.detail}"))
        if status.should_be_benched() and not status.benched:
            status.benched = trouble.kind
            self._note_benching()
            news = "keeps faulting, so it forfeits its other games"
            self._emit(Notice(status.bot, "bench", news))
        table.match.forfeit(trouble.kind, trouble.detail)
        return self.advance(table)
