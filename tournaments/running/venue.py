"""A referee on this machine, with all that its bots' processes need."""

import gc
import resource
from collections.abc import AsyncIterator, Callable, Container, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace

import trio

from referee.floor.conduct import Trouble
from referee.floor.terms import Capacity
from referee.records import Fixture, Notice, Report
from referee.service.referee import Referee
from referee.service.server import LOOPBACK, Tls, serve
from tournaments.model.bots import BotSpec
from tournaments.model.setup import Setup
from tournaments.processes.launcher import Launcher
from tournaments.processes.sandbox.jail import open_jail
from tournaments.processes.sandbox.watch import Isolation
from tournaments.running import room


def practice(bot: str, seats: int) -> Fixture:
    return Fixture.friendly((bot,) * seats, b"practice")


@dataclass(frozen=True)
class Venue:
    setup: Setup
    referee: Referee
    _launcher: Launcher
    _report: Callable[[Report], None]

    def enter(self, bot: BotSpec) -> None:
        """Let a bot be seated, with a clean record."""
        self._launcher.bots[bot.name] = bot
        self.referee.enter(bot.name, bot.is_guest, bot.is_single)

    async def warm_up(self, capacity: Capacity, tried: Container[str] = ()) -> None:
        """Try out the field. If it is over the budget, the first bots show how many more fit."""
        setup, wanted, more = self.setup, room.in_a_rotation(self.setup), 0
        names = [name for name, bot in self._launcher.bots.items() if not bot.is_guest]
        if wanted > capacity.processes:
            first = capacity.processes * setup.group_size // setup.seats
            await self._try_out(names[:first])
            names, more = names[first:], room.room_for_more(capacity.processes)
        self.referee.resize(capacity := room.widened(capacity, setup, more))
        if wanted > capacity.processes and setup.schedule == "balanced":
            news = (
                f"only {capacity.processes} of the {wanted} processes that this field needs fit "
                "here at once, so they will be started again and again. To avoid that, play it "
                f"with `pool = {max(capacity.processes // 2, 2 * setup.group_size)}`."
            )
            self._report(Notice("Warning:", "room", news))
        await self._try_out(name for name in names if name not in tried)

    async def _try_out(self, names: Iterable[str]) -> None:
        """Start each bot and give it one practice turn. Failures are reported, not charged."""

        async def one(name: str) -> None:
            outcome = await self.referee.rehearse(practice(name, self.setup.seats))
            if isinstance(outcome, Trouble):
                self._report(Notice(name, "trial", f"failed its trial: {outcome.detail}"))

        async with trio.open_nursery() as nursery:
            for name in names:
                nursery.start_soon(one, name)

    async def clear(self) -> None:
        """End every idle process, and wait until they are gone."""
        await self.referee.dismiss(self._launcher.bots)

    def pass_on_output(self) -> None:
        for output in self._launcher.take_output():
            self.referee.note_output(output.bot)
            self._report(output)


@asynccontextmanager
async def open_venue(
    setup: Setup,
    bots: Sequence[BotSpec],
    capacity: Capacity,
    report: Callable[[Report], None],
    listen: str = LOOPBACK,
    public: tuple[str, Tls | None] | None = None,
) -> AsyncIterator[Venue]:
    """When the block ends, however it ends, no bot process is left, and none's output is lost."""

    async def pass_on_output() -> None:
        while True:
            await trio.sleep(1)
            venue.pass_on_output()

    needs_jail = setup.sandbox or any(bot.confined for bot in bots)
    terms = replace(setup, sandbox=needs_jail).terms()
    async with AsyncExitStack() as stack:
        stack.callback(gc.set_threshold, *gc.get_threshold())
        _tune_process()
        jail = (
            stack.enter_context(open_jail(setup.limits, Isolation.of(setup)))
            if needs_jail
            else None
        )
        server = await stack.enter_async_context(serve(jail.address if jail else listen, public))
        stack.callback(lambda: list(map(report, launcher.take_output())))
        nursery = await stack.enter_async_context(trio.open_nursery())
        launcher = Launcher(nursery, setup, jail)
        referee = Referee(terms, capacity, server, nursery, launcher, report)
        venue = Venue(setup, referee, launcher, report)
        for bot in bots:
            venue.enter(bot)
        nursery.start_soon(pass_on_output)
        try:
            yield venue
            await venue.clear()
        finally:
            nursery.cancel_scope.cancel()


def _tune_process() -> None:
    # Play makes millions of short-lived objects and few cycles, so collect them seldom.
    gc.set_threshold(50_000, 20, 20)
    # Each bot takes several file descriptors, and the usual soft limit is 256 or 1,024.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 8192 if hard == resource.RLIM_INFINITY else min(8192, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
