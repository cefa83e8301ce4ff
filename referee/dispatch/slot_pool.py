"""Every slot, and which of them is next to work.

Nothing here waits to be woken. The slots are looked at afresh each time, so no order of events can
leave a turn unasked. The look ends at the first with work, so a large field costs no more.
"""

from collections import OrderedDict
from collections.abc import Callable, Container, Iterable
from itertools import chain
from typing import TypeAlias

from referee.dispatch.bot_status import BotStatus
from referee.dispatch.settings import Capacity, TableSettings
from referee.dispatch.slot import Slot
from referee.dispatch.table import Table

Key: TypeAlias = tuple[str, int, int]
"""It begins with the bot's name."""


class SlotPool:
    def __init__(self, settings: TableSettings) -> None:
        self._settings = settings
        self.slots: dict[Key, Slot] = {}  # Least recently seated first.
        self.busy: dict[Slot, None] = {}
        """Those that are starting, thinking or ending. Each slot enters itself."""
        self._unserved: dict[Slot, None] = {}
        self._served: OrderedDict[Slot, None] = OrderedDict()  # Least recently first.
        self._jobless: dict[Slot, None] = {}
        """Those that may work without a job: guests, and any that have had a concurrency."""
        self._benched: dict[Slot, None] = {}  # And any whose record has been cleared since.

    def seat(self, key: Key, status: BotStatus) -> Slot:
        if not (slot := self.slots.pop(key, None)):
            slot = Slot(status, self.busy, self._settings)
            self._unserved[slot] = None
            if status.guest:
                self._jobless[slot] = None
            if status.benched:
                self._benched[slot] = None
        self.slots[key] = slot
        return slot

    def remove(self, key: Key) -> Slot:
        slot = self.slots.pop(key)
        for each in (self._unserved, self._served, self._jobless, self._benched):
            each.pop(slot, None)
        return slot

    def spare(self, but: Container[Key]) -> Key | None:
        """Return the key of the slot with no table that was seated longest ago."""
        return next((k for k, slot in self.slots.items() if slot.is_spare and k not in but), None)

    def note_served(self, slot: Slot) -> None:
        self._unserved.pop(slot, None)
        self._served[slot] = None
        self._served.move_to_end(slot)
        if slot.wishes.concurrency:
            self._jobless.pop(slot, None)
            self._jobless[slot] = None

    def room_for_turns(self, slot: Slot, capacity: Capacity) -> int:
        """Return how many more turns a concurrent slot's bot may be given."""
        room = max(1, slot.wishes.concurrency // capacity.referees)
        for each in (each for each in self._jobless if each.status is slot.status):
            # A guest cannot be restarted to free the turns that it never answers.
            room -= len(each.asked) + (0 if each.status.guest else len(each.turn_clocks.overdue))
        return room

    def note_benching(self) -> None:
        self._benched = {slot: None for slot in self.slots.values() if slot.status.benched}

    def next_to_work(self, capacity: Capacity, focus: Callable[[], Table | None]) -> Slot | None:
        """Return the slot that has waited longest, of those that have work and may have a job."""
        jobs, slow_jobs = capacity.jobs, max(1, capacity.jobs - capacity.reserved)
        for slot in self.busy:
            if not (slot.status.guest or slot.needs_no_job):
                jobs, slow_jobs = jobs - 1, slow_jobs - slot.status.slow
        queue: Iterable[Slot] = chain(self._unserved, self._served) if jobs > 0 else self._jobless
        for slot in queue:
            if not (slot.waiting or slot.locator) or (status := slot.status).benched:
                continue
            if slot.wishes.concurrency and self.room_for_turns(slot, capacity) <= 0:
                continue
            if not slot.needs_no_job:
                has_job = status.guest or (jobs > 0 and (slow_jobs > 0 or not status.slow))
                if slot in self.busy or not has_job:
                    continue
            if self._settings.one_at_a_time and self._has_running_partner(slot):
                continue
            if slot.locator or not status.on_probation:
                return slot
            table = focus()
            if any(seat.table is table for seat in slot.waiting):
                return slot
        return None

    def _has_running_partner(self, slot: Slot) -> bool:
        return any(other.status is slot.status and other is not slot for other in self.busy)

    def next_benched(self) -> Slot | None:
        for slot in self._benched:
            owing = slot.status.benched and (slot.waiting or slot.locator or slot.process)
            if owing and slot not in self.busy:
                return slot
        return None
