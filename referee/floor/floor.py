"""The state machine: who is started, who is asked, and who is to blame."""

from collections import deque
from itertools import count
from math import inf

from referee.floor import events, orders
from referee.floor.clock import STEP, Clock, Usage
from referee.floor.conduct import WARM_UP_TRIES, Conduct, Trouble
from referee.floor.lane import Illegal, Lane, Phase, Search
from referee.floor.orders import Order
from referee.floor.roster import Key, Roster
from referee.floor.tables import Tables
from referee.floor.terms import Capacity, Terms
from referee.floor.warming import warm_up_turns
from referee.records import Fixture, Notice
from referee.table import Table

_TABLES_FOR_A_GAME = 16
_GAMES_TO_FILL = 64
"""Each game that ends opens more tables: enough for all to be open after so many."""
_GAMES_KEPT = 120_000
"""A table keeps its match's events for a new process, so long matches get fewer tables."""
_SINGLES_FOR_A_JOB = 4
_REPLACED = Trouble("crash", "it connected again, which ended its earlier stream")


class Floor:
    def __init__(self, terms: Terms, capacity: Capacity) -> None:
        self._terms, self._capacity = terms, capacity
        self._orders: list[Order] = []
        self._give = self._orders.append
        self.conduct: dict[str, Conduct] = {}
        self._roster = Roster(terms)
        self.tables = Tables(terms, self._give, self._is_absent, self._roster.note_benching)
        self._unseated: deque[events.Open] = deque()
        self._lane_of: dict[int, Lane] = {}  # By process.
        self._guests: dict[str, int] = {}  # The process of each that is here.
        self._numbers = count(1)
        self._now = 0.0
        self._any_single = False
        self._warm_up_turns = warm_up_turns(terms)

    def handle(self, event: events.FloorEvent, now: float) -> list[Order]:
        self._now = now
        match event:
            case events.Heard(process, message, arrived):
                self._hear(process, message, arrived)
            case events.Tick():
                self._tick()
            case events.Open():
                self._unseated.append(event)
            case events.Joined(process, bot):
                self._join(process, bot)
            case events.Broke(process, trouble):
                self._drop(process, trouble)
            case events.Ended(process, trouble):
                if lane := self._lane_of.pop(process, None):
                    self._settle(lane, trouble)
            case events.Measured(process, usage):
                if (lane := self._lane_of.get(process)) and lane.clock:
                    lane.clock.measure(usage)
            case events.Printed(bot):
                self.conduct[bot].prints = True
            case events.Enter(bot, guest, single):
                self.conduct.setdefault(bot, Conduct(bot, guest, single)).clear()
                self._any_single |= single
            case events.Resize(capacity):
                self._capacity = capacity
            case events.Dismiss(bots):
                lanes = self._roster.lanes.items()
                for key in [key for key, lane in lanes if key[0] in bots and not lane.seats]:
                    self._release(self._roster.remove(key))
        self._sit_out()
        self._seat_the_waiting()
        while lane := self._roster.next_to_work(self._capacity, self.tables.focus):
            self._put_to_work(lane)
            self._seat_the_waiting()
        given = self._orders.copy()
        self._orders.clear()
        return given

    def has_room(self) -> bool:
        """Whether it is time for another `Open`."""
        capacity = self._capacity
        each = max(_TABLES_FOR_A_GAME, capacity.tables // _GAMES_TO_FILL)
        most = min(
            capacity.first_tables + each * self.tables.games_ended,
            capacity.tables,
            max(2, _GAMES_KEPT // self._terms.games),
        )
        return not self._unseated and len(self.tables) < most

    def is_present(self, guest: str) -> bool:
        return guest in self._guests

    def next_tick(self) -> float:
        """Seconds within which the next `Tick` is due."""
        clocks = (lane.clock.next_tick() for lane in self._roster.busy if lane.clock)
        return 0 if self._roster.next_to_sit_out() else min(clocks, default=STEP)

    # Seating.

    def _is_absent(self, bot: str) -> bool:
        """A guest is dealt in only while it is here. With no clock, it is waited for."""
        return self.conduct[bot].guest and bool(self._terms.start_time) and bot not in self._guests

    def _seat_the_waiting(self) -> None:
        singles = self._release_spent_singles() if self._any_single else 0
        while self._unseated:
            fixture = self._unseated[0].fixture
            if any(map(self._is_absent, fixture.bots)):
                self._give(orders.Closed(self._unseated.popleft().fixture))
                continue
            wanted = sum(self.conduct[bot].single for bot in fixture.bots)
            if wanted and singles >= _SINGLES_FOR_A_JOB * self._capacity.jobs:
                return
            singles += wanted
            keys = [self._key(fixture, seat) for seat in range(len(fixture.bots))]
            roster = self._roster
            while (
                len(roster.lanes) + len({k for k in keys if k not in roster.lanes})
                > self._capacity.processes
            ):
                if not (key := roster.spare(keys)):
                    return
                self._release(roster.remove(key))
            lanes = [roster.seat(key, self.conduct[key[0]]) for key in keys]
            self.tables.open(self._unseated.popleft(), lanes)

    def _release_spent_singles(self) -> int:
        """Returns how many are still playing."""
        singles = {key: lane for key, lane in self._roster.lanes.items() if lane.conduct.single}
        for key in (key for key, lane in singles.items() if not lane.seats):
            self._release(self._roster.remove(key))
        return sum(bool(lane.seats) for lane in singles.values())

    def _key(self, fixture: Fixture, seat: int) -> Key:
        """Each rotation, and each seat of a side, has its own lane. A guest has only the one."""
        bot = fixture.bots[seat]
        if self.conduct[bot].guest:
            return bot, 0, 0
        if self.conduct[bot].single:
            return bot, fixture.match, seat
        return bot, fixture.rotation, self._terms.ruleset.partners[seat].index(seat)

    def _release(self, lane: Lane) -> None:
        """A guest stays connected, and is only told how its games ended."""
        if lane.phase is Phase.IDLE:
            release = lane.farewell()
            if not lane.conduct.guest:
                self._give(release)
            elif release.last_words:
                self._give(release.last_words)
        self._lane_of.pop(lane.process, None)
        lane.vacate()
        lane.owed = None

    # Asking.

    def _put_to_work(self, lane: Lane) -> None:
        focus = self.tables.focus() if lane.conduct.on_probation else None
        if lane.owed:
            owed, lane.owed = lane.owed, None
            self._blame(lane, lane.take(focus, self.tables.age, 1), owed)
        elif lane.phase is Phase.VACANT:
            self._start(lane)
        else:
            self._ask(lane, focus)

    def _sit_out(self) -> None:
        """Forfeit one table for each event: the referee's own play must not shut all else out."""
        if lane := self._roster.next_to_sit_out():
            self._release(lane)
            if search := lane.search:
                lane.search = None
                lane.waiting += [*search.suspects, *([search.held[0]] if search.held else [])]
            if lane.waiting:
                self.tables.advance(lane.waiting.pop(0))

    def _start(self, lane: Lane) -> None:
        bot = lane.conduct.bot
        lane.enter(Phase.STARTING, self._now, self._terms.start_time)
        if not lane.conduct.guest:
            lane.process = next(self._numbers)
            self._lane_of[lane.process] = lane
            self._give(orders.Start(lane.process, bot))
        elif bot in self._guests:
            self._take_up(lane, self._guests[bot])

    def _join(self, process: int, bot: str) -> None:
        if process < 0:
            if bot in self._guests:
                self._drop(self._guests[bot], _REPLACED)
            self._guests[bot] = process
        lane = self._roster.lanes.get((bot, 0, 0)) if process < 0 else self._lane_of.get(process)
        if lane and lane.phase is Phase.STARTING:
            self._take_up(lane, process)

    def _take_up(self, lane: Lane, process: int) -> None:
        conduct, lane.process, self._lane_of[process] = lane.conduct, process, lane
        conduct.failed_starts = 0
        if conduct.needs_warm_up and self._warm_up_turns:
            self._give(lane.warm_up(self._warm_up_turns))
        else:
            self._end_start_up(lane)

    def _end_start_up(self, lane: Lane) -> None:
        lane.conduct.start_up = max(lane.conduct.start_up, self._now - lane.began)
        lane.enter(Phase.IDLE, self._now)
        self._give(orders.Rest(lane.process))

    def _hear_warm_up(self, lane: Lane, message: bytes) -> None:
        try:
            lane.read_warm_up(message)
        except Illegal as problem:
            return self._drop(lane.process, Trouble("illegal", str(problem)))
        if not lane.warming:
            lane.conduct.failed_warm_ups = 0
            self._end_start_up(lane)
        return None

    def _ask(self, lane: Lane, focus: Table | None) -> None:
        # With a time bank, a turn goes alone, so that it is known whose time is being used.
        taken = lane.take(focus, self.tables.age, 1 if self._terms.time_bank else 0)
        self._give(lane.batch(taken, self.tables.close))
        lane.afresh = False
        self._roster.note_served(lane)
        if lane.asked:
            lane.enter(Phase.THINKING, self._now, lane.silence_allowed())
        else:
            self._end_search(lane)

    def _hear(self, process: int, message: bytes, arrived: float) -> None:
        lane = self._lane_of.get(process)
        if lane is None or lane.phase is Phase.ENDING:
            return self._drop(process, Trouble("illegal", "it spoke when it had not been asked"))
        if lane.phase is Phase.WARMING:
            return self._hear_warm_up(lane, message)
        advance, search = self.tables.advance, lane.search
        try:
            for table, move in lane.read(message, arrived):
                if search and not search.held:
                    search.held = table, move
                else:
                    advance(table, move)
        except Illegal as problem:
            return self._drop(process, Trouble("illegal", str(problem)))
        if lane.asked:
            lane.clock = lane.clock and Clock(lane.silence_allowed(), self._now)
            return None
        lane.learn_pace()
        lane.enter(Phase.IDLE, self._now)
        self._give(orders.Rest(process))
        return self._end_search(lane)

    # Blame.

    def _tick(self) -> None:
        for lane in [lane for lane in self._roster.busy if lane.clock]:
            assert lane.clock
            if lane.clock.tick(self._now):
                if lane.process:
                    self._give(orders.Measure(lane.process))
                else:
                    lane.clock.measure(Usage())
            elif lane.clock.ran_out:
                self._time_out(lane)

    def _time_out(self, lane: Lane) -> None:
        terms = self._terms
        if lane.phase is Phase.THINKING:
            left = next(iter(lane.asked.values())).time_left()
            why = f"it gave no answer within {terms.move_time:g} s"
            if left < (terms.move_time or inf):
                why = f"it used up its time bank of {terms.time_bank:g} s for this match"
            trouble = Trouble("timeout", why)
        elif lane.phase is Phase.WARMING:
            lane.conduct.failed_warm_ups = WARM_UP_TRIES  # A second try would be as long a wait.
            why = f"it did not answer its warm-up turn within {terms.start_time:g} s of starting"
            trouble = Trouble("timeout", why)
            self._give(Notice(lane.conduct.bot, "warm-up", f"is slow to start: {why}"))
        else:
            trouble = Trouble("connect", f"it did not connect within {terms.start_time:g} s")
        if lane.process:
            self._drop(lane.process, trouble)
        else:
            lane.conduct.failed_starts += 1
            self._settle(lane, trouble)

    def _drop(self, process: int, trouble: Trouble) -> None:
        """The charge waits for `Ended`, which can tell more."""
        lane = self._lane_of.get(process)
        guest = next((bot for bot, own in self._guests.items() if own == process), None)
        if guest is not None:
            del self._guests[guest]
        if lane and guest is not None and lane.phase is Phase.IDLE and trouble.kind == "crash":
            del self._lane_of[process]  # A guest may come and go between its turns.
            lane.vacate()
        elif lane and lane.phase is not Phase.ENDING:
            lane.conduct.failed_starts += lane.phase is Phase.STARTING
            if self._terms.time_bank and not trouble.excused:
                lane.charge_silence(self._now)
            lane.enter(Phase.ENDING, self._now)
        elif guest is None:
            return
        self._give(orders.Drop(process, trouble))

    def _settle(self, lane: Lane, trouble: Trouble) -> None:
        tables, lane.asked = list(lane.asked.values()), {}
        was_warming = bool(lane.warming)
        lane.vacate()
        if was_warming:  # That deal does not count, so neither does the fault.
            lane.conduct.failed_warm_ups += 1
        elif lane.conduct.is_let_off(trouble):
            lane.conduct.failed_starts = 0
            if lane.search:
                lane.search.suspects.extendleft(tables)
            else:
                lane.waiting += tables
        elif len(tables) > 1 and trouble.kind != "illegal":
            lane.search = Search(tables, trouble)
        elif tables:
            self._blame(lane, tables, trouble)
        else:
            lane.owed = trouble
        self._end_search(lane)

    def _blame(self, lane: Lane, tables: list[Table], trouble: Trouble) -> None:
        """The first takes the forfeit. That explains the fault behind any search, too."""
        search, lane.search = lane.search, None
        lane.waiting += [*tables[1:], *(search.suspects if search else ())]
        self.tables.charge(tables[0], trouble)
        if search and search.held:
            self.tables.advance(*search.held)

    def _end_search(self, lane: Lane) -> None:
        """If every suspect has been asked again, and none has failed."""
        if (search := lane.search) and not search.suspects:
            lane.search = None
            if search.held:
                self.tables.charge(search.held[0], search.trouble)
