"""The open tables: playing each on to its next question, forfeits, probation and the bench."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count

from referee.errors import RefereeError
from referee.floor.conduct import Trouble
from referee.floor.events import Open
from referee.floor.lane import Lane
from referee.floor.orders import Closed, Order
from referee.floor.terms import Terms
from referee.game import NOBODY, Move
from referee.match import BENCHED
from referee.records import REPLAYED, Notice
from referee.table import Rehearsal, Table


class Tables:
    """Between two events, every open table is with exactly one lane, which is to move there."""

    def __init__(
        self,
        terms: Terms,
        give: Callable[[Order], None],
        is_absent: Callable[[str], bool],
        note_benching: Callable[[], None],
    ) -> None:
        self._terms, self._give, self._is_absent = terms, give, is_absent
        self._note_benching = note_benching
        self._lanes: dict[Table, Sequence[Lane]] = {}  # By seat. The oldest table is first.
        self._ages: dict[Table, int] = {}
        self._next_age = count()
        self.age = self._ages.__getitem__
        self.games_ended = 0

    def __len__(self) -> int:
        return len(self._lanes)

    @property
    def seating(self) -> Mapping[Table, Sequence[Lane]]:
        return self._lanes

    def open(self, request: Open, lanes: Sequence[Lane]) -> None:
        ruleset, fixture = self._terms.ruleset, request.fixture
        try:
            if request.rehearse is None:
                table = Table(ruleset, fixture, self._terms.time_bank)
            else:
                table = Rehearsal(ruleset, fixture, self._terms.time_bank, request.rehearse)
        except RefereeError as error:
            return self._give(Closed(fixture, error))
        self._lanes[table], self._ages[table] = lanes, next(self._next_age)
        for lane in lanes:
            lane.seats += 1
        return self.advance(table)

    def advance(self, table: Table, move: Move | None = None) -> None:
        """Play the answer, if any, and on until a bot has to be asked or the match is over."""
        lanes = self._lanes[table]
        try:
            if move:
                table.answer(move)
            while True:
                seat = table.to_move
                if seat == NOBODY:
                    if not self._end_game(table):
                        return
                elif table.script and table.follow_script():
                    continue
                elif seat in table.forfeited:
                    table.stand_in()
                elif benched := lanes[seat].conduct.benched:
                    table.forfeit(benched, BENCHED)
                elif table.time_bank and table.time_left() <= 0:
                    table.forfeit("timeout", "its time bank for this match was empty")
                else:
                    lanes[seat].waiting.append(table)
                    return
        except RefereeError as error:
            self.close(table, error)

    def _end_game(self, table: Table) -> bool:
        """True if the match goes on."""
        if isinstance(table, Rehearsal) and (table.chosen or not table.script):
            self.close(table, outcome=table.chosen.text if table.chosen else "")
            return False
        record, lanes = table.end_game(), self._lanes[table]
        if not table.script:
            self._give(record)
        elif not isinstance(table, Rehearsal):
            self._give(Notice("", REPLAYED, ""))
        self.games_ended += 1
        for seat, lane in enumerate(lanes):
            if seat not in table.forfeited and not lane.conduct.benched:
                lane.conduct.streak = lane.conduct.excuses = 0
                lane.afresh = True
        more = table.number < self._terms.games and not record.ends_match
        if more and not any(map(self._is_absent, table.fixture.bots)):
            table.next_game()
            return True
        for seat, lane in enumerate(lanes):
            lane.note_closing(table, seat)
        self.close(table)
        return False

    def close(
        self, table: Table, error: RefereeError | None = None, outcome: str | Trouble | None = None
    ) -> None:
        del self._ages[table]
        for lane in self._lanes.pop(table):
            lane.seats -= 1
        answers = table.answers if isinstance(table, Rehearsal) else ()
        self._give(Closed(table.fixture, error, outcome, answers))

    def focus(self) -> Table | None:
        """The one table at which bots on probation play. Sharing it keeps them from deadlock."""
        for table, lanes in self._lanes.items():
            if any(lane.conduct.on_probation for lane in lanes):
                return table
        return None

    def charge(self, table: Table, trouble: Trouble) -> None:
        """Forfeit the game for the seat that is to move."""
        conduct = self._lanes[table][table.to_move].conduct
        conduct.last_trouble = trouble
        if isinstance(table, Rehearsal):
            return self.close(table, outcome=trouble)
        if not conduct.streak or table is self.focus():
            conduct.streak += 1
        if not table.script:
            where = f"match {table.fixture.match}, game {table.number}"
            self._give(Notice(conduct.bot, "fault", f"forfeits {where}: {trouble.detail}"))
        if conduct.should_be_benched() and not conduct.benched:
            conduct.benched = trouble.kind
            self._note_benching()
            news = "keeps faulting, so it forfeits its other games"
            self._give(Notice(conduct.bot, "bench", news))
        table.forfeit(trouble.kind, trouble.detail)
        return self.advance(table)
