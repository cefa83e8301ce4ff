"""A bot that is a program: how it is prepared, how it starts, and what its faults may mean."""

import json
import os
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Self

import trio

from referee import compiling
from referee.dispatch.bot_status import Trouble
from referee.games.registry import is_file_name
from referee.options import rule_text
from referee.service.link import Running
from referee.service.transport import MemoryTransport
from referee.simulation import GAME_FILE
from tournaments.bots import toolchains, transports
from tournaments.bots.build import build
from tournaments.bots.output_tagger import OnOutput
from tournaments.bots.process import Process
from tournaments.bots.sandbox.launching import Sandbox
from tournaments.bots.snapshots import file_left_behind
from tournaments.bots.transports import LINE_PLAYERS, acpc
from tournaments.bots.transports.line_player import LinePlayer
from tournaments.bots.views import working_folder
from tournaments.model import game_files
from tournaments.model.bots import BotHost, Program
from tournaments.model.setup import Setup
from tournaments.platform.process_trees import Command

_NOT_FOUND = re.compile(
    r"(?im)^.*(no such file|no module named|not ?found|can(no|')t (find|open)).*"
)


@dataclass(frozen=True)
class ProgramBot(Program):
    def objection(self, setup: Setup) -> str | None:
        rules = {name: rule_text(value) for name, value in setup.rules.items()}
        return acpc.objection(setup.game, rules) if self.protocol == "acpc" else None

    async def prepared(self, setup: Setup, say: Callable[[str], None]) -> Self:
        if self.build and not self.is_prepared:
            say(f"Building {self.name}")
        return await build(self, self.needs_sandbox(setup), setup.limits)

    def variables(self) -> dict[str, str]:
        given = {f"CROUPIER_PARAM_{name.upper()}": rule_text(value) for name, value in self.params}
        given["CROUPIER_PYTHON"] = sys.executable  # A client starts the simulator with it.
        given[compiling.FOLDER] = str(compiling.kernels_folder())
        if self.runs_in_place and is_file_name(self.game):  # A remote table cannot give it.
            given[GAME_FILE] = os.path.abspath(self.game)
        if self.params:
            given["CROUPIER_PARAMS"] = json.dumps(dict(self.params))
        if self.protocol != "stdio":
            # Into a pipe, Python keeps what is printed until it has 8 kB, or for good if killed.
            given["PYTHONUNBUFFERED"] = "1"
        return given

    async def start(self, host: BotHost, variables: Mapping[str, str]) -> Running:
        process = await host.nursery.start(self._run_for, host, variables)
        assert isinstance(process, Process)
        process.advise = partial(self._advise, host.setup, process)
        return process

    async def _run_for(
        self, host: BotHost, variables: Mapping[str, str], task_status: trio.TaskStatus[Process]
    ) -> None:
        """Run one process to its end. If it talks in lines, talk to it until then."""
        setup, on_output = host.setup, partial(host.keep_output, self.name)
        sandbox = host.shared(Sandbox) if self.needs_sandbox(setup) else None
        game = game_files.variables(setup.game_hash)
        if self.protocol not in LINE_PLAYERS:
            return await self.run(sandbox, {**game, **variables}, on_output, None, task_status)
        with closing(LINE_PLAYERS[self.protocol](bool(sandbox))) as player:
            async with trio.open_nursery() as nursery:
                process = await nursery.start(self.run, sandbox, game, on_output, player)
                assert isinstance(process, Process)
                process.transport = transport = MemoryTransport()
                task_status.started(process)
                async with trio.open_nursery() as talk:
                    talk.start_soon(player.play, transport, process)
                    await process.ended.wait()
                    talk.cancel_scope.cancel()
        return None

    async def run(
        self,
        sandbox: Sandbox | None,
        variables: Mapping[str, str],
        on_output: OnOutput,
        player: LinePlayer | None = None,
        task_status: trio.TaskStatus[Process] = trio.TASK_STATUS_IGNORED,
    ) -> None:
        """Run one process, which connects by gRPC unless there is a `player` for it."""
        variables = {**self.variables(), **variables}
        if sandbox:
            return await sandbox.run_bot(self, variables, on_output, player, task_status)
        async with working_folder(self) as folder:
            argv = transports.command(
                self.protocol, toolchains.startable(self.command, folder), player
            )
            command = Command(argv, folder, toolchains.environment(self.packages) | variables)
            return await Process.run(transports.wired(command, player), on_output, task_status)

    def mistake_behind(self, fault: str) -> str:
        lines = (found[0] for found in _NOT_FOUND.finditer(fault))
        names = (name for line in lines for name in re.findall(r"[\w./\\-]+", line[:1000]))
        if not (missing := next(filter(None, (file_left_behind(self, n) for n in names)), "")):
            return ""
        line = f"files = {json.dumps([*self.files, missing], ensure_ascii=False)}"
        return (
            f"It needs {missing}, which its command neither names nor imports. Add {line} to its "
            "entry in a tournament file, or give it a folder of its own with a bot.toml"
        )

    def _advise(self, setup: Setup, process: Process, trouble: Trouble) -> Trouble:
        if player := LINE_PLAYERS.get(self.protocol):
            trouble = player.reworded(trouble, process.code, setup.clocks.start_time)
        elif trouble.kind == "connect":
            advice = 'of starting. If it reads turns from stdin, give it protocol = "stdio"'
            trouble = Trouble("connect", f"{trouble.detail} {advice}")
        elif process.code == 0 and not process.was_woken:
            trouble = Trouble(trouble.kind, f"{trouble.detail}. Does it call the client's `run`?")
        hints = self.mistake_behind(f"{trouble.detail}\n{process.last_output(60)}"), self.crash_hint
        return Trouble(trouble.kind, ". ".join(filter(None, (trouble.detail, *hints))))
