"""The referee: a dispatcher, the gRPC server, and the driver that carries out its orders."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import nullcontext
from itertools import count
from typing import NamedTuple

import trio

from referee.dispatch import events, orders
from referee.dispatch.bot_status import BotStatus, Trouble
from referee.dispatch.clock import MARGIN, Usage
from referee.dispatch.dispatcher import Dispatcher
from referee.dispatch.settings import Capacity, TableSettings
from referee.dispatch.table import Rehearsal
from referee.engine.records import Fixture, Notice, Record
from referee.errors import RefereeError
from referee.protocol import wire
from referee.service.link import Launch, Link
from referee.service.server import Server
from referee.service.transport import Transport

_SEATING_SECONDS = 0.01
"""Seconds of seating tables, after which other tasks get a turn."""


def welcome(settings: TableSettings) -> bytes:
    times = (settings.move_time, MARGIN, settings.start_time, settings.time_bank)
    return wire.welcome(settings.ruleset, settings.games, times)


def raise_error(error: RefereeError) -> None:
    raise error


class _Callbacks(NamedTuple):
    """What to call for one open fixture."""

    on_record: Callable[[Record], None]
    on_closed: Callable[[orders.Closed], None]


class Referee:
    """Its tasks and its processes last as long as `nursery`."""

    def __init__(
        self,
        settings: TableSettings,
        capacity: Capacity,
        server: Server,
        nursery: trio.Nursery,
        launch: Launch,
        report: Callable[[Notice], None],
    ) -> None:
        self.server = server
        self._dispatcher, self._settings, self._welcome = (
            Dispatcher(settings, capacity),
            settings,
            welcome(settings),
        )
        self._nursery, self._launch, self._report = nursery, launch, report
        self._links: dict[int, Link] = {}
        self._guest_numbers = count(-1, -1)
        self._awaited: dict[int, _Callbacks] = {}  # By the fixture's id.
        self._leaving: dict[str, trio.Lock] = defaultdict(trio.Lock)
        """Where a bot's processes run one at a time, they are also woken to end one at a time."""
        self._changed = trio.lowlevel.ParkingLot()
        nursery.start_soon(self._keep_time)

    @property
    def status(self) -> Mapping[str, BotStatus]:
        return self._dispatcher.status

    @property
    def tables_wanted(self) -> int:
        return self._dispatcher.tables_wanted

    def resize(self, capacity: Capacity) -> None:
        self._handle(events.Resize(capacity))

    def enter(
        self, bot: str, guest: bool = False, single: bool = False, untimed: bool = False
    ) -> None:
        """Let a bot be seated, with a clean record."""
        self._handle(events.Enter(bot, guest, single, untimed))

    async def play(
        self,
        fixtures: Iterable[Fixture],
        on_record: Callable[[Record], None],
        on_error: Callable[[RefereeError], None] = raise_error,
    ) -> None:
        """Seat each as soon as there is room, and return when they are all over."""
        closed: deque[orders.Closed] = deque()
        unfinished, yielded_at = 0, time.perf_counter()

        async def until(condition: Callable[[], bool]) -> None:
            nonlocal unfinished
            while True:
                while closed:
                    unfinished -= 1
                    if error := closed.popleft().error:
                        on_error(error)
                if condition():
                    return
                await self._changed.park()

        for fixture in fixtures:
            if time.perf_counter() - yielded_at > _SEATING_SECONDS:
                await trio.lowlevel.checkpoint()
                yielded_at = time.perf_counter()
            await until(self._dispatcher.has_room)
            unfinished += 1
            self._awaited[id(fixture)] = _Callbacks(on_record, closed.append)
            self._handle(events.Open(fixture))
        await until(lambda: not unfinished)

    async def rehearse(self, fixture: Fixture, rehearsal: Rehearsal) -> Trouble | None:
        """Fill a rehearsal in with a bot's answers, and return any fault that cut it short."""
        send, receive = trio.open_memory_channel[orders.Closed](1)
        self._awaited[id(fixture)] = _Callbacks(lambda _: None, send.send_nowait)
        self._handle(events.Open(fixture, rehearsal))
        if (closed := await receive.receive()).error:
            raise closed.error
        return closed.fault

    async def dismiss(self, bots: Collection[str]) -> None:
        """End these bots' idle processes politely, and wait until they are gone."""
        self._handle(events.Dismiss(bots))
        leaving = {n for n, e in self._links.items() if e.bot in bots and e.scope.cancel_called}
        while not leaving.isdisjoint(self._links):
            await self._changed.park()

    def variables(self, token: str) -> dict[str, str]:
        """Return the environment that connects a bot on this machine.

        It needs no pings, which a paused referee would not answer.
        """
        address = self.server.address
        return {"CROUPIER_ADDRESS": address, "CROUPIER_TOKEN": token, "CROUPIER_KEEPALIVE": "0"}

    def note_output(self, bot: str) -> None:
        self._handle(events.Printed(bot))

    def has_process(self, bot: str) -> bool:
        return any(link.bot == bot for link in self._links.values())

    # Guests: bots that someone else starts.

    def allow_token(self, bot: str, token_hash: str) -> None:
        self.server.standing[token_hash] = lambda connection: self.admit(bot, connection)

    def revoke_token(self, bot: str, token_hash: str) -> None:
        self.server.standing.pop(token_hash, None)
        for link in self._links.values():
            if link.bot == bot and link.connection:
                link.connection.abort()

    def admit(self, bot: str, connection: Transport) -> None:
        """Take a guest's new stream.

        The newest stream to say hello wins, and only the newest may be still to say it.
        """
        for other in self._links.values():
            if other.bot == bot and not other.joined:
                other.scope.cancel()
        link = Link(next(self._guest_numbers), bot)
        link.connect(connection)
        self._links[link.number] = link
        link.scope.deadline = trio.current_time() + (self._settings.start_time or math.inf)
        self._nursery.start_soon(self._run, link)

    def is_present(self, guest: str) -> bool:
        return self._dispatcher.is_present(guest)

    async def wait_for(self, guest: str) -> None:
        while not self.is_present(guest):
            await self._changed.park()

    # The driver.

    def _handle(self, event: events.DispatcherEvent) -> None:
        if isinstance(event, events.Joined):
            self._links[event.process].scope.deadline = math.inf
            self._changed.unpark_all()
        measured = []
        for order in self._dispatcher.handle(event, time.perf_counter()):
            if isinstance(order, orders.Measure):
                process = self._links[order.process].process
                measured.append((order.process, process.usage() if process else Usage()))
            else:
                self._carry_out(order)
        for each in measured:
            self._handle(events.Measured(*each))

    def _carry_out(self, order: orders.Order) -> None:
        match order:
            case orders.Send():
                self._links[order.process].send(order)
            case orders.Rest(number):
                if process := self._links[number].process:
                    process.rest()
            case Notice():
                self._report(order)
            case orders.GameEnded(fixture, record):
                self._awaited[id(fixture)].on_record(record)
                self._changed.unpark_all()
            case orders.Closed(fixture):
                self._awaited.pop(id(fixture)).on_closed(order)
                self._changed.unpark_all()
            case orders.Start(number, bot):
                self._links[number] = Link(number, bot)
                self._nursery.start_soon(self._run, self._links[number])
            case orders.Drop(number, trouble):
                self._links[number].trouble = trouble
                self._links[number].scope.cancel()
            case orders.Release(number):
                self._links[number].release = order
                self._links[number].scope.cancel()

    async def _run(self, link: Link) -> None:
        token = ""
        if not link.connection:
            token = self.server.expect(link.connect)
            link.process = await self._launch(link.bot, self.variables(token))
            if link.process.transport:
                link.connect(link.process.transport)
        await link.listen(self._welcome, self._handle)
        self.server.forget(token)
        takes_turns = self._settings.one_at_a_time and not link.trouble
        async with self._leaving[link.bot] if takes_turns else nullcontext():
            trouble = await link.end()
        del self._links[link.number]
        if trouble:
            self._handle(events.Ended(link.number, trouble))
        self._changed.unpark_all()

    async def _keep_time(self) -> None:
        while True:
            await trio.sleep(self._dispatcher.next_tick())
            self.server.inbox.catch_up()  # An answer that has arrived is never late.
            self._handle(events.Tick())
