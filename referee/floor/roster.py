"""Every lane, and which of them is next to work.

Nothing here waits to be woken. The lanes are looked at afresh each time, so no order of events can
leave a turn unasked. The look ends at the first with work, so a large field costs no more.
"""

from collections import OrderedDict
from collections.abc import Callable, Container, Iterable
from itertools import chain
from typing import TypeAlias

from referee.floor.conduct import Conduct
from referee.floor.lane import Lane
from referee.floor.terms import Capacity, Terms
from referee.table import Table

Key: TypeAlias = tuple[str, int, int]
"""It begins with the bot's name."""


class Roster:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self.lanes: dict[Key, Lane] = {}  # Least recently seated first.
        self.busy: dict[Lane, None] = {}
        """Those that are starting, thinking or ending. Each lane enters itself."""
        self._unserved: dict[Lane, None] = {}
        self._served: OrderedDict[Lane, None] = OrderedDict()  # Least recently first.
        self._guests: dict[Lane, None] = {}
        self._benched: dict[Lane, None] = {}  # And any whose record has been cleared since.

    def seat(self, key: Key, conduct: Conduct) -> Lane:
        if not (lane := self.lanes.pop(key, None)):
            lane = Lane(conduct, self.busy, self._terms)
            self._unserved[lane] = None
            if conduct.guest:
                self._guests[lane] = None
            if conduct.benched:
                self._benched[lane] = None
        self.lanes[key] = lane
        return lane

    def remove(self, key: Key) -> Lane:
        lane = self.lanes.pop(key)
        for each in (self._unserved, self._served, self._guests, self._benched):
            each.pop(lane, None)
        return lane

    def spare(self, but: Container[Key]) -> Key | None:
        """The lane with no table that was seated longest ago."""
        return next((k for k, lane in self.lanes.items() if not lane.seats and k not in but), None)

    def note_served(self, lane: Lane) -> None:
        self._unserved.pop(lane, None)
        self._served[lane] = None
        self._served.move_to_end(lane)

    def note_benching(self) -> None:
        self._benched = {lane: None for lane in self.lanes.values() if lane.conduct.benched}

    def next_to_work(self, capacity: Capacity, focus: Callable[[], Table | None]) -> Lane | None:
        """Of those that have work and may have a job, the one that has waited longest."""
        jobs, slow_jobs = capacity.jobs, max(1, capacity.jobs - capacity.reserved)
        for lane in self.busy:
            if not lane.conduct.guest:
                jobs, slow_jobs = jobs - 1, slow_jobs - lane.conduct.slow
        queue: Iterable[Lane] = chain(self._unserved, self._served) if jobs > 0 else self._guests
        running = {lane.conduct.bot for lane in self.busy} if self._terms.one_at_a_time else ()
        for lane in queue:
            conduct = lane.conduct
            if not (lane.waiting or lane.search) or lane in self.busy or conduct.bot in running:
                continue
            if conduct.benched or (conduct.slow and slow_jobs <= 0 and not conduct.guest):
                continue
            if lane.search or not conduct.on_probation or focus() in lane.waiting:
                return lane
        return None

    def next_to_sit_out(self) -> Lane | None:
        for lane in self._benched:
            owing = lane.conduct.benched and (lane.waiting or lane.search or lane.process)
            if owing and lane not in self.busy:
                return lane
        return None
