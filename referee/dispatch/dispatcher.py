"""The state machine: who is started, who is asked, and who is to blame."""

from collections import deque
from itertools import count
from math import inf

from referee.dispatch import events, orders
from referee.dispatch.answers import Illegal
from referee.dispatch.bot_status import WARM_UP_TRIES, BotStatus, Trouble, Wishes
from referee.dispatch.clock import STEP, Clock, Usage
from referee.dispatch.orders import Order
from referee.dispatch.settings import Capacity, TableSettings
from referee.dispatch.slot import FaultLocator, Phase, Slot
from referee.dispatch.slot_pool import Key, SlotPool
from referee.dispatch.table import Seat, Table
from referee.dispatch.tables import Tables
from referee.dispatch.warm_up import warm_up_turns
from referee.engine.records import Fixture, Notice

_TABLES_FOR_A_GAME = 16
_GAMES_TO_FILL = 64
"""Each game that ends opens more tables: enough for all to be open after so many."""
_GAMES_KEPT = 120_000
"""A table keeps its match's events for a new process, so long matches get fewer tables."""
_SPREAD_TO = 256
"""Matches that can be played at several tables at once take more, until so many are open."""
_SINGLES_FOR_A_JOB = 4
_REPLACED = Trouble("crash", "it connected again, which ended its earlier stream")


class Dispatcher:
    def __init__(self, settings: TableSettings, capacity: Capacity) -> None:
        self._settings, self._capacity = settings, capacity
        self._orders: list[Order] = []
        self._emit = self._orders.append
        self.status: dict[str, BotStatus] = {}
        self._pool = SlotPool(settings)
        self.tables = Tables(
            settings, self._emit, self._is_absent, self._pool.note_benching, self._spread_to
        )
        self._unseated: deque[events.Open] = deque()
        self._slot_of: dict[int, Slot] = {}  # By process.
        self._guests: dict[str, int] = {}  # The process of each that is here.
        self._wishes: dict[str, Wishes] = {}  # A guest can join before it has been entered.
        self._numbers = count(1)
        self._now = 0.0
        self._any_single = False
        self.tables_wanted = 0
        """How many tables would keep the bots that work on many turns at once supplied."""
        self._warm_up_turns = warm_up_turns(settings)

    def handle(self, event: events.DispatcherEvent, now: float) -> list[Order]:
        self._now = now
        match event:
            case events.Heard(process, message, arrived):
                self._hear(process, message, arrived)
            case events.Tick():
                self._tick()
            case events.Open():
                self._unseated.append(event)
            case events.Joined(process, bot, wishes):
                self._wishes[bot] = wishes
                self._join(process, bot)
            case events.Broke(process, trouble):
                self._drop(process, trouble)
            case events.Ended(process, trouble):
                if slot := self._slot_of.pop(process, None):
                    self._settle(slot, trouble)
            case events.Measured(process, usage):
                if (slot := self._slot_of.get(process)) and slot.clock:
                    slot.clock.measure(usage)
                elif slot and slot.is_concurrent:
                    slot.turn_clocks.measure(usage, now)
            case events.Printed(bot):
                self.status[bot].prints = True
            case events.Enter(bot, guest, single, untimed):
                self.status.setdefault(bot, BotStatus(bot, guest, single, untimed)).clear()
                self._any_single |= single
            case events.Resize(capacity):
                self._capacity = capacity
            case events.Dismiss(bots):
                slots = self._pool.slots.items()
                for key in [key for key, slot in slots if key[0] in bots and slot.is_spare]:
                    self._release(self._pool.remove(key))
        self._forfeit_for_benched()
        self._seat_the_waiting()
        while slot := self._pool.next_to_work(self._capacity, self.tables.focus):
            self._put_to_work(slot)
            self._seat_the_waiting()
        if not self.tables.matches or self.tables.results.is_due(now, type(event) is events.Tick):
            self.tables.results.flush(now)
        given = self._orders.copy()
        self._orders.clear()
        return given

    def has_room(self) -> bool:
        """Say whether it is time for another `Open`."""
        capacity = self._capacity
        each = max(_TABLES_FOR_A_GAME, capacity.tables // _GAMES_TO_FILL)
        # A table keeps only one of its seats at work, so more are needed where they are large.
        first = capacity.first_tables * max(1, self._settings.ruleset.seats - 4)
        most = min(
            first + each * self.tables.games_ended + self.tables_wanted,
            capacity.tables,
            max(2, _GAMES_KEPT // self._settings.games),
        )
        return not self._unseated and self.tables.matches < most

    def is_present(self, guest: str) -> bool:
        return guest in self._guests

    def next_tick(self) -> float:
        """Return the seconds within which the next `Tick` is due."""
        clocks = ((slot.clock or slot.turn_clocks).next_tick() for slot in self._pool.busy)
        return 0 if self._pool.next_benched() else min(clocks, default=STEP)

    # Seating.

    def _is_absent(self, bot: str) -> bool:
        """Say whether the bot is a guest that has left.

        With no clock, a guest is waited for instead.
        """
        return (
            self.status[bot].guest and bool(self._settings.start_time) and bot not in self._guests
        )

    def _spread_to(self) -> int:
        """Return how many tables the matches that can spread should come to, in all."""
        return min(self._capacity.tables, max(_SPREAD_TO, self.tables_wanted))

    def _seat_the_waiting(self) -> None:
        self.tables.spread()
        singles = self._release_spent_singles() if self._any_single else 0
        while self._unseated:
            fixture = self._unseated[0].fixture
            if any(map(self._is_absent, fixture.bots)):
                self._emit(orders.Closed(self._unseated.popleft().fixture))
                continue
            wanted = sum(self.status[bot].single for bot in fixture.bots)
            if wanted and singles >= _SINGLES_FOR_A_JOB * self._capacity.jobs:
                return
            singles += wanted
            keys = [self._key(fixture, seat) for seat in range(len(fixture.bots))]
            pool, most = self._pool, max(self._capacity.processes, len(set(keys)))
            while len(pool.slots) + len({key for key in keys if key not in pool.slots}) > most:
                if not (key := pool.spare(keys)):
                    return
                self._release(pool.remove(key))
            slots = [pool.seat(key, self.status[key[0]]) for key in keys]
            self.tables.open(self._unseated.popleft(), slots)

    def _release_spent_singles(self) -> int:
        """Let go of the processes whose one match is over, and return how many others there are."""
        playing = 0
        for key, slot in list(self._pool.slots.items()):
            if slot.status.single and slot.seats:
                playing += 1
            elif slot.status.single:
                self._release(self._pool.remove(key))
        return playing

    def _key(self, fixture: Fixture, seat: int) -> Key:
        """Return the key of the slot that plays this seat.

        Each rotation, and each seat of a side, has a slot of its own. A guest has only one, and so
        has any bot in a game with no decisions.
        """
        bot = fixture.bots[seat]
        if self.status[bot].guest or not self._settings.ruleset.game.has_decisions:
            return bot, 0, 0
        if self.status[bot].single:
            return bot, fixture.match, seat
        return bot, fixture.rotation, self._settings.ruleset.partners[seat].index(seat)

    def _release(self, slot: Slot) -> None:
        """Let the slot's process go.

        A guest stays connected, and is only told how its games ended.
        """
        if slot.phase is Phase.IDLE:
            release = slot.release_order()
            if not slot.status.guest:
                self._emit(release)
            elif release.last_words:
                self._emit(release.last_words)
        self._slot_of.pop(slot.process, None)
        slot.vacate()
        slot.unpaid_fault = None

    # Asking.

    def _put_to_work(self, slot: Slot) -> None:
        focus = self.tables.focus() if slot.status.on_probation else None
        if slot.unpaid_fault:
            unpaid_fault, slot.unpaid_fault = slot.unpaid_fault, None
            self._blame(slot, slot.take(focus, self.tables.age, 1), unpaid_fault)
        elif slot.phase is Phase.VACANT:
            self._start(slot)
        else:
            self._ask(slot, focus)

    def _forfeit_for_benched(self) -> None:
        """Forfeit one table for each event: the referee's own play must not shut all else out."""
        if slot := self._pool.next_benched():
            self._release(slot)
            if locator := slot.locator:
                slot.locator = None
                slot.waiting += [*locator.suspects, *([locator.held[0]] if locator.held else [])]
            if slot.waiting:
                self.tables.hand_back(slot.waiting.pop(0))

    def _start(self, slot: Slot) -> None:
        bot = slot.status.bot
        slot.enter(Phase.STARTING, self._now, self._settings.start_time)
        if not slot.status.guest:
            slot.process = next(self._numbers)
            self._slot_of[slot.process] = slot
            self._emit(orders.Start(slot.process, bot))
        elif bot in self._guests:
            self._attach(slot, self._guests[bot])

    def _join(self, process: int, bot: str) -> None:
        if process < 0:
            if bot in self._guests:
                self._drop(self._guests[bot], _REPLACED)
            self._guests[bot] = process
        slot = self._pool.slots.get((bot, 0, 0)) if process < 0 else self._slot_of.get(process)
        if slot and slot.phase is Phase.STARTING:
            self._attach(slot, process)

    def _attach(self, slot: Slot, process: int) -> None:
        status, slot.process, self._slot_of[process] = slot.status, process, slot
        status.failed_starts = 0
        wishes = self._wishes[status.bot]
        if status.untimed:  # It waits on a server, even if for only one turn at a time.
            wishes = wishes._replace(concurrency=wishes.concurrency or 1)
        slot.wishes = wishes
        if wishes != status.wishes:
            status.wishes = wishes
            at_once = (each.wishes.turns_at_once for each in self.status.values())
            self.tables_wanted = sum(2 * turns for turns in at_once if turns > 1)
        is_debugged = status.guest and not self._settings.start_time
        if status.needs_warm_up and self._warm_up_turns and not is_debugged:
            self._emit(slot.warm_up(self._warm_up_turns))
        else:
            self._end_start_up(slot)

    def _end_start_up(self, slot: Slot) -> None:
        slot.status.start_up = max(slot.status.start_up, self._now - slot.began)
        slot.enter(Phase.IDLE, self._now)
        self._emit(orders.Rest(slot.process))

    def _hear_warm_up(self, slot: Slot, message: bytes) -> None:
        try:
            slot.read_warm_up(message)
        except Illegal as problem:
            return self._drop(slot.process, Trouble("illegal", str(problem)))
        if not slot.warming:
            slot.status.failed_warm_ups = 0
            self._end_start_up(slot)
        return None

    def _ask(self, slot: Slot, focus: Table | None) -> None:
        if slot.is_concurrent:
            most = self._pool.room_for_turns(slot, self._capacity)
        else:
            # With a time bank, a turn goes alone, so that it is known whose time is being used.
            most = 1 if self._settings.time_bank else slot.wishes.batch_size
        taken = slot.take(focus, self.tables.age, most)
        self._emit(slot.batch(taken, self.tables.close, self._now))
        slot.finished_a_game = False
        self._pool.note_served(slot)
        if slot.asked:
            slot.enter(
                Phase.THINKING, self._now, 0 if slot.is_concurrent else slot.silence_allowed()
            )
        else:
            self._finish_locating(slot)

    def _hear(self, process: int, message: bytes, arrived: float) -> None:
        slot = self._slot_of.get(process)
        if slot is None or slot.phase is Phase.ENDING:
            return self._drop(process, Trouble("illegal", "it spoke when it had not been asked"))
        if slot.phase is Phase.WARMING:
            return self._hear_warm_up(slot, message)
        hand_back, locator = self.tables.hand_back, slot.locator
        try:
            for seat, move in slot.read(message, arrived):
                if isinstance(move, Illegal):
                    self.tables.refuse(seat, str(move))
                elif locator and not locator.held:
                    locator.held = seat, move
                else:
                    hand_back(seat, move)
        except Illegal as problem:
            return self._drop(process, Trouble("illegal", str(problem)))
        if slot.asked:
            slot.clock = slot.clock and Clock(slot.silence_allowed(), self._now)
            return None
        return self._rest(slot)

    def _rest(self, slot: Slot) -> None:
        """The slot has no turn open any more."""
        if not slot.is_concurrent:
            slot.learn_pace()
        slot.enter(Phase.IDLE, self._now)
        if slot.turn_clocks.overdue and not slot.status.guest:
            self._release(slot)  # That ends the work on those turns, and loses no other.
        else:
            self._emit(orders.Rest(slot.process))
        self._finish_locating(slot)

    # Blame.

    def _tick(self) -> None:
        for slot in [slot for slot in self._pool.busy if slot.clock]:
            assert slot.clock
            if slot.clock.tick(self._now):
                if slot.process:
                    self._emit(orders.Measure(slot.process))
                else:
                    slot.clock.measure(Usage())
            elif slot.clock.ran_out:
                self._time_out(slot)
        for slot in [s for s in self._pool.busy if s.is_concurrent and s.phase is Phase.THINKING]:
            if slot.turn_clocks.tick(self._now):
                self._emit(orders.Measure(slot.process))
            for seat in slot.take_expired(self._now):
                self.tables.charge(seat, self._lateness(seat))
            if not slot.asked:
                self._rest(slot)

    def _lateness(self, seat: Seat) -> Trouble:
        settings = self._settings
        why = f"it gave no answer within {settings.move_time:g} s"
        if seat.time_left() < (settings.move_time or inf):
            why = f"it used up its time bank of {settings.time_bank:g} s for this match"
        return Trouble("timeout", why)

    def _time_out(self, slot: Slot) -> None:
        settings = self._settings
        if slot.phase is Phase.THINKING:
            trouble = self._lateness(next(iter(slot.asked.values())))
        elif slot.phase is Phase.WARMING:
            slot.status.failed_warm_ups = WARM_UP_TRIES  # A second try would be as long a wait.
            why = f"it did not answer its warm-up turn within {settings.start_time:g} s of starting"
            trouble = Trouble("timeout", why)
            self._emit(Notice(slot.status.bot, "warm-up", f"is slow to start: {why}"))
        else:
            trouble = Trouble("connect", f"it did not connect within {settings.start_time:g} s")
        if slot.process:
            self._drop(slot.process, trouble)
        else:
            slot.status.failed_starts += 1
            self._settle(slot, trouble)

    def _drop(self, process: int, trouble: Trouble) -> None:
        """End a process that has faulted.

        The fault is charged when `Ended` comes, since that can tell more.
        """
        slot = self._slot_of.get(process)
        guest = next((bot for bot, own in self._guests.items() if own == process), None)
        if guest is not None:
            del self._guests[guest]
        if slot and guest is not None and slot.phase is Phase.IDLE and trouble.kind == "crash":
            del self._slot_of[process]  # A guest may come and go between its turns.
            slot.vacate()
        elif slot and slot.phase is not Phase.ENDING:
            slot.status.failed_starts += slot.phase is Phase.STARTING
            if self._settings.time_bank and not trouble.excused:
                slot.charge_silence(self._now)
            slot.enter(Phase.ENDING, self._now)
        elif guest is None:
            return
        self._emit(orders.Drop(process, trouble))

    def _settle(self, slot: Slot, trouble: Trouble) -> None:
        seats, slot.asked = list(slot.asked.values()), {}
        was_warming = bool(slot.warming)
        slot.vacate()
        if was_warming:  # That deal does not count, so neither does the fault.
            slot.status.failed_warm_ups += 1
        elif slot.status.is_excused(trouble):
            slot.status.failed_starts = 0
            if slot.locator:
                slot.locator.suspects.extendleft(seats)
            else:
                slot.waiting += seats
        elif len(seats) > 1 and trouble.kind != "illegal":
            slot.locator = FaultLocator(seats, trouble)
        elif seats:
            self._blame(slot, seats, trouble)
        else:
            slot.unpaid_fault = trouble
        self._finish_locating(slot)

    def _blame(self, slot: Slot, seats: list[Seat], trouble: Trouble) -> None:
        """Charge the fault to the first of these seats, and queue the others again.

        That also explains the fault that any `FaultLocator` was looking for.
        """
        locator, slot.locator = slot.locator, None
        slot.waiting += [*seats[1:], *(locator.suspects if locator else ())]
        self.tables.charge(seats[0], trouble)
        if locator and locator.held:
            self.tables.hand_back(*locator.held)

    def _finish_locating(self, slot: Slot) -> None:
        """If every suspect has been asked again, and none has failed."""
        if (locator := slot.locator) and not locator.suspects:
            slot.locator = None
            if locator.held:
                self.tables.charge(locator.held[0], locator.trouble)
