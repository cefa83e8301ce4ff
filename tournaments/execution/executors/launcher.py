"""Starts bots' processes for a referee, and keeps what they print."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from functools import partial

import trio

from referee.dispatch.bot_status import Trouble
from referee.engine.records import LogTag, Output
from referee.service.link import HUNG_UP, Running
from referee.service.local_bot import LocalBot
from referee.service.transport import MemoryTransport
from referee.simulation import GAME_FILE
from tournaments.bots import toolchains
from tournaments.bots.change_guard import ChangeGuard
from tournaments.bots.process import Process
from tournaments.bots.sandbox.launching import Sandbox
from tournaments.bots.transports import LINE_PLAYERS
from tournaments.bots.transports.line_player import LinePlayer
from tournaments.house import QUICK_BOTS
from tournaments.house.in_process import play_in_process
from tournaments.llm.calls import ModelCalls
from tournaments.llm.seat import ModelSeat
from tournaments.model import game_files
from tournaments.model.bots import BotSpec
from tournaments.model.output import Printed
from tournaments.model.setup import Setup


class Launcher:
    def __init__(
        self, nursery: trio.Nursery, setup: Setup, sandbox: Sandbox | None, calls: ModelCalls
    ) -> None:
        self._nursery, self._setup, self._sandbox = nursery, setup, sandbox
        self._guards: dict[str, ChangeGuard] = {}
        self._output: dict[str, Printed] = defaultdict(Printed)
        self._calls = calls
        self.bots: dict[str, BotSpec] = {}

    def add(self, bot: BotSpec) -> None:
        self.bots[bot.name] = bot
        if bot.model:
            self._calls.prepare(bot)

    async def __call__(self, name: str, variables: Mapping[str, str], /) -> Running:
        bot = self.bots[name]
        if bot.house and bot.house[0] in QUICK_BOTS:
            return LocalBot(self._nursery, partial(play_in_process, bot.house[0]))
        if bot.model:
            seat = ModelSeat(name, bot.model, self._setup.ruleset().game, self._calls)
            return LocalBot(self._nursery, seat.play)
        if bot.protocol in LINE_PLAYERS:
            process = await self._nursery.start(self._run_line_player, bot)
            assert isinstance(process, Process)
            return process
        return await self._start_process(bot, variables)

    async def _run_line_player(self, bot: BotSpec, task_status: trio.TaskStatus[Process]) -> None:
        """Start a stdio bot or an ACPC player, and talk to it until its process has ended."""
        is_sandboxed = bool(self._sandbox) and self._setup.confines(bot)
        with closing(LINE_PLAYERS[bot.protocol](is_sandboxed)) as player:
            process = await self._start_process(bot, {}, player)
            process.transport = transport = MemoryTransport()
            task_status.started(process)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(player.play, transport, process)
                await process.ended.wait()
                nursery.cancel_scope.cancel()

    async def _start_process(
        self, bot: BotSpec, variables: Mapping[str, str], player: LinePlayer | None = None
    ) -> Process:
        name, on_output = bot.name, partial(self._keep_output, bot.name)
        own = {**bot.variables(), **variables}
        if self._setup.game_hash:
            own[GAME_FILE] = str(game_files.copy_of(self._setup.game_hash))
        confined = self._setup.confines(bot)
        # A ladder's host may change its bots as it runs.
        if self._setup.format.kind.ends:
            if name not in self._guards:
                self._guards[name] = ChangeGuard(bot, confined)
            self._guards[name].check()
        if self._sandbox and confined:
            process = await self._nursery.start(self._sandbox.run_bot, bot, own, on_output, player)
        else:
            command = toolchains.unconfined(bot, own, player)
            process = await self._nursery.start(Process.run, command, on_output)
        assert isinstance(process, Process)
        process.advise = partial(self._advise, bot)
        return process

    def _advise(self, bot: BotSpec, trouble: Trouble) -> Trouble:
        kind, detail = trouble.kind, trouble.detail
        if kind == "connect" and bot.protocol == "stdio":
            limit = f"within {self._setup.clocks.start_time:g} s of starting"
            kind, detail = "timeout", f"it did not read its input {limit}"
        elif kind == "connect" and bot.protocol == "acpc":
            detail += " of starting, to the HOST and PORT that end its command, with its VERSION"
        elif kind == "connect":
            detail += ' of starting. If it reads turns from stdin, give it protocol = "stdio"'
        elif detail.endswith("exit code 0 before it connected") and bot.protocol == "grpc":
            detail += ". Does it call the client's `run`?"
        elif detail.endswith("exit code 0") and bot.protocol == "stdio":
            detail += ", but it must keep reading turns"
        elif trouble is HUNG_UP and bot.protocol != "grpc":
            detail = "it closed its stdout" if bot.protocol == "stdio" else "it hung up"
        return Trouble(kind, f"{detail}. {bot.caution}" if bot.caution else detail)

    def take_output(self) -> list[Output]:
        """Return what each bot has printed since the last call."""
        taken, self._output = self._output, defaultdict(Printed)
        return [printed.as_output(name) for name, printed in taken.items()]

    def _keep_output(self, name: str, data: bytes, moment: LogTag | None) -> None:
        self._output[name].add(data, moment)
