"""The open tables: playing each on to its next question, forfeits, probation and the bench."""

from collections.abc import Callable, Sequence
from itertools import count

from referee.dispatch.bot_status import Trouble
from referee.dispatch.events import Open
from referee.dispatch.orders import Closed, Order
from referee.dispatch.results import Results
from referee.dispatch.series import Series
from referee.dispatch.settings import TableSettings
from referee.dispatch.slot import Slot
from referee.dispatch.table import Seat, Table
from referee.engine.records import BENCHED, REPLAYED, Fixture, Notice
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
        spread_to: Callable[[], int],
    ) -> None:
        self._settings, self._emit, self._is_absent = settings, emit, is_absent
        self._note_benching = note_benching
        self._spread_to = spread_to
        self._slots: dict[Table, Sequence[Slot]] = {}  # By seat. The oldest table is first.
        self._ages: dict[Table, int] = {}
        self._next_age = count()
        self._series: dict[int, Series] = {}  # By the fixture's id.
        self._growing: list[Table] = []
        """Those whose match is to have one more table."""
        self._are_games_independent: bool | None = None
        self.results = Results(settings.ruleset, emit, self._abandon)
        self.games_ended = 0

    def age(self, seat: Seat) -> int:
        return self._ages.get(seat.table, 0)

    @property
    def matches(self) -> int:
        """How many are open."""
        return len(self._series)

    def open(self, request: Open, slots: Sequence[Slot]) -> None:
        fixture = request.fixture
        try:
            table = Table(self._settings, fixture, request.rehearsal)
        except RefereeError as error:
            return self._emit(Closed(fixture, error))
        self._series[id(fixture)] = Series(table)
        return self._seat(table, slots)

    def _seat(self, table: Table, slots: Sequence[Slot]) -> None:
        self._slots[table], self._ages[table] = slots, next(self._next_age)
        for slot in slots:
            slot.seats += 1
        self._advance(table)

    def spread(self) -> None:
        """Open the tables that matches have asked for as their games ended."""
        while self._growing:
            if (beside := self._growing.pop()).is_closed:
                continue
            series, slots = self._series[id(beside.fixture)], self._slots[beside]
            if series.dealt == self._settings.games:
                continue
            try:
                table = Table(self._settings, beside.fixture, number=series.next_number())
            except RefereeError as error:
                self.close(beside, error)
                continue
            for seat, slot in enumerate(slots):
                if slot.status.wishes.concurrency:  # Its client may take one table's turns in turn.
                    table.feed.encoder.rename_table(seat, str(series.dealt))
            series.tables[table] = None
            self._seat(table, slots)

    def _tables_for(self, table: Table) -> int:
        """Return how many tables this one's match should be played at."""
        share = self._spread_to() // len(self._series)
        if share < 2 or table.time_bank or table.rehearsal:
            return 1
        if self._are_games_independent is None:
            self._are_games_independent = table.match.has_independent_games()
        are_stateless = all(slot.status.wishes.stateless for slot in self._slots[table])
        return share if self._are_games_independent and are_stateless else 1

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
        has_time = min(seat.time_left(), seat.clock_left) > 0
        if seat.retries < self._settings.retries and has_time and not table.is_closed:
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
        game, slots = table.end_game(), self._slots[table]
        record = game.record
        fixture, series = table.fixture, self._series[id(table.fixture)]
        for finished in series.finish(game):
            if finished.record.number > len(fixture.done):
                self.results.add(fixture, finished)
            elif not table.rehearsal:
                self._emit(Notice("", REPLAYED, ""))
        self.games_ended += 1
        forfeited = {record.bots[fault.seat] for fault in record.faults} if record.faults else ()
        for slot in slots:
            if slot.status.bot not in forfeited and not slot.status.benched:
                slot.status.streak = slot.status.excuses = 0
                slot.finished_a_game = True
        has_more = series.dealt < self._settings.games and not record.ends_match
        is_wanted = has_more and len(series.tables) <= (wanted := self._tables_for(table))
        if is_wanted and not any(map(self._is_absent, fixture.bots)):
            table.start_game(series.next_number())
            if wanted > 1:  # Its earliest games go first, since the later ones wait for them.
                self._ages[table] = next(self._next_age)
            if len(series.tables) < wanted:
                self._growing.append(table)
            return True
        for seat, slot in zip(table.seats, slots, strict=True):
            slot.note_closing(seat)
        self.close(table)
        return False

    def close(
        self, table: Table, error: RefereeError | None = None, fault: Trouble | None = None
    ) -> None:
        """Close a table, and its match if that has no other. An error closes all of them."""
        if table.is_closed:
            return
        series = self._series[id(table.fixture)]
        for closing in list(series.tables) if error else [table]:
            closing.is_closed = True
            del self._ages[closing], series.tables[closing]
            for slot in self._slots.pop(closing):
                slot.seats -= 1
        if not series.tables:
            del self._series[id(table.fixture)]
            self.results.close(Closed(table.fixture, error, fault))

    def _abandon(self, fixture: Fixture, error: RefereeError) -> None:
        if series := self._series.get(id(fixture)):
            self.close(next(iter(series.tables)), error)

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
