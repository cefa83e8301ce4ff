"""Starts bots in the sandbox, and checks beforehand that none would see too much."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import trio

from referee.simulation import GAME_FILE
from tournaments.bots.output_tagger import OnOutput
from tournaments.bots.process import Process
from tournaments.bots.sandbox import hidden_files, runtime
from tournaments.bots.sandbox.bubblewrap import wrap
from tournaments.bots.sandbox.monitor import Isolation, run_monitored
from tournaments.bots.transports.line_player import LinePlayer
from tournaments.model.bots import BotSpec
from tournaments.model.setup import Limits
from tournaments.platform.linux import proc_covers, seccomp
from tournaments.platform.process_trees import Command

_SOCKET = "/run/referee.sock"
_GAME = "/run/game.py"


class Sandbox:
    def __init__(self, limits: Limits, folder: Path, isolation: Isolation) -> None:
        self._limits, self._isolation = limits, isolation
        self._socket = folder / "referee.sock"
        self._covers = proc_covers.covers(folder)
        self.address = f"unix:{self._socket}"

    async def listen(self) -> trio.SocketListener:
        """Take the bots' connections, in place of a referee."""
        socket = trio.socket.socket(trio.socket.AF_UNIX)
        await socket.bind(str(self._socket))
        socket.listen()
        return trio.SocketListener(socket)

    async def run_bot(
        self,
        bot: BotSpec,
        variables: Mapping[str, str],
        on_output: OnOutput,
        player: LinePlayer | None = None,
        task_status: trio.TaskStatus[Process] = trio.TASK_STATUS_IGNORED,
    ) -> None:
        """Run a process of a bot, which connects by gRPC unless there is a `player` for it."""
        socket = [] if player else ["--ro-bind", str(self._socket), _SOCKET]
        mounts = [*hidden_files.mounts(bot), *socket, *self._covers, *runtime.mounts(bot.packages)]
        environment = {**runtime.environment(bot.packages), **variables}
        if bot.is_loose and hidden_files.has_own_environment(bot):
            environment.pop("PYTHONPATH", None)  # Croupier's packages must not hide that one's.
        environment["CROUPIER_ADDRESS"] = f"unix:{_SOCKET}"
        if GAME_FILE in variables:
            mounts += ["--ro-bind", variables[GAME_FILE], _GAME]
            environment[GAME_FILE] = _GAME
        bot = hidden_files.as_started(bot)
        argv = player.command(bot.command) if player else bot.argv()
        # Some processes are not the bot's own: bubblewrap's init, and any helpers or bridge.
        own = 1 + (player.helpers if player else 2 * (bot.protocol != "grpc"))
        if self._isolation is Isolation.PARTNERS:
            argv = proc_covers.without_proc(argv)
        with seccomp.opened() as calls:
            argv = wrap(argv, mounts, self._limits.scratch, calls)
            command = Command(argv, None, environment, handles=[calls])
            if player:
                command = replace(command, stdin=player.stdin, stdout=player.stdout)
            await run_monitored(command, self._limits, own, on_output, self._isolation, task_status)


@contextmanager
def open_sandbox(limits: Limits, isolation: Isolation = Isolation.NONE) -> Iterator[Sandbox]:
    # A socket's path has room for only about 100 bytes.
    parent = None if len(tempfile.gettempdir()) < 60 else "/tmp"
    with tempfile.TemporaryDirectory(prefix="croupier-", dir=parent) as folder:
        yield Sandbox(limits, Path(folder), isolation)
