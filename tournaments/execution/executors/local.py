"""The executor with one referee, in this process."""

import gc
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from itertools import chain

import trio

from referee.dispatch.settings import Capacity
from referee.engine.records import Notice
from referee.errors import RefereeError
from referee.service.referee import Referee, raise_error
from referee.service.server import LOOPBACK, Tls, serve
from tournaments.bots.sandbox.launching import open_sandbox
from tournaments.bots.sandbox.monitor import Isolation
from tournaments.execution.executors.chunks import paced_chunks
from tournaments.execution.executors.executor import Executor, OnNews, OnRecord
from tournaments.execution.executors.launcher import Launcher
from tournaments.house.bot import is_quick
from tournaments.house.search import compile_search
from tournaments.llm.calls import Ledger, ModelCalls
from tournaments.model.bots import Bot
from tournaments.model.setup import Setup
from tournaments.platform.resources import allow_open_files
from tournaments.schedules.schedule import BlockSet

_OPEN_FILES = 8192
"""Each bot takes several file descriptors, and the usual limit is 256 or 1,024."""


def collect_seldom() -> None:
    """Play makes millions of short-lived objects and few cycles."""
    gc.set_threshold(200_000, 20, 20)


class LocalExecutor(Executor):
    """A referee on this machine, with all that its bots' processes need. Use `local_executor`."""

    def __init__(
        self,
        setup: Setup,
        capacity: Capacity,
        referee: Referee,
        launcher: Launcher,
        on_news: OnNews,
    ) -> None:
        self.setup, self.capacity, self.referee, self.on_news = setup, capacity, referee, on_news
        self._launcher = launcher
        self.bots = launcher.bots
        self.on_error: Callable[[RefereeError], None] = raise_error
        """It is given any error of the game's that ends a match."""

    def add_bot(self, bot: Bot) -> None:
        """Let a bot be seated, with a clean record."""
        self.bots[bot.name] = bot
        self.referee.enter(bot.name, bot.is_guest, bot.plays_one_match, untimed=bot.is_paid)

    def resize(self, capacity: Capacity) -> None:
        self.capacity = capacity
        self.referee.resize(capacity)

    async def play(self, blocks: BlockSet, on_record: OnRecord) -> None:
        fixtures = chain.from_iterable(paced_chunks(blocks.blocks, self.chunk_limits))
        await self.referee.play(fixtures, on_record, self.on_error)

    async def stop_bots(self) -> None:
        await self.referee.dismiss(self.bots)

    def pass_on_output(self) -> None:
        """Report what the bots have printed since the last call."""
        for output in self._launcher.take_output():
            self.referee.note_output(output.bot)
            self.on_news(output)


@asynccontextmanager
async def local_executor(
    setup: Setup,
    bots: Sequence[Bot],
    capacity: Capacity,
    on_news: OnNews,
    listen: str = LOOPBACK,
    public: tuple[str, Tls | None] | None = None,
    ledger: Ledger | None = None,
) -> AsyncIterator[LocalExecutor]:
    """Start a referee for these bots.

    However the block ends, no bot process is left, and nothing that one printed is lost.

    `public` is a second address, and its TLS, for bots that run elsewhere.
    """

    async def keep_passing_on_output() -> None:
        while True:
            await trio.sleep(1)
            executor.pass_on_output()

    def say_from_thread(text: str) -> None:
        trio.from_thread.run_sync(on_news, Notice("Note:", text, text))

    def pass_on_last_output() -> None:
        for output in launcher.take_output():
            on_news(output)

    needs_sandbox = setup.sandbox or any(bot.needs_sandbox(setup) for bot in bots)
    settings = replace(setup, sandbox=needs_sandbox).table_settings()
    if not (bots and all(map(is_quick, bots))):  # A bot may search, and must not wait for this.
        await trio.to_thread.run_sync(compile_search, setup.load_game(), say_from_thread)
    async with AsyncExitStack() as stack:
        stack.callback(gc.set_threshold, *gc.get_threshold())
        collect_seldom()
        allow_open_files(_OPEN_FILES)
        sandbox = None
        if needs_sandbox:
            sandbox = stack.enter_context(open_sandbox(setup.limits, Isolation.of(setup)))
        address = sandbox.address if sandbox else listen
        server = await stack.enter_async_context(serve(address, public))
        stack.callback(pass_on_last_output)
        calls = ModelCalls(ledger or Ledger(), setup.clocks.move_time, on_news)
        stack.push_async_callback(calls.close)
        nursery = await stack.enter_async_context(trio.open_nursery())
        launcher = Launcher(nursery, setup, [sandbox, calls])
        referee = Referee(settings, capacity, server, nursery, launcher, on_news)
        executor = LocalExecutor(setup, capacity, referee, launcher, on_news)
        for bot in bots:
            executor.add_bot(bot)
        nursery.start_soon(keep_passing_on_output)
        try:
            yield executor
            await executor.stop_bots()
        finally:
            nursery.cancel_scope.cancel()
