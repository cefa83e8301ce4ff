"""Starts bots in the sandbox. Each process gets its own view of its bot's snapshot."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import trio

from referee import compiling
from referee.simulation import GAME_FILE
from tournaments.bots import transports
from tournaments.bots.output_tagger import OnOutput
from tournaments.bots.process import Process
from tournaments.bots.sandbox import bubblewrap, runtime
from tournaments.bots.sandbox.bubblewrap import BOT_FOLDER, SCRATCH
from tournaments.bots.sandbox.monitor import Isolation, run_monitored
from tournaments.bots.transports.line_player import LinePlayer
from tournaments.bots.views import empty_snapshot, make_view
from tournaments.model.bots import Program
from tournaments.model.setup import Limits
from tournaments.platform.disks import disk_used
from tournaments.platform.linux import proc_covers, seccomp
from tournaments.platform.process_trees import Command

_SOCKET = "/run/referee.sock"
_SNAPSHOT, _VIEW = "/run/snapshot", "/run/view"
_GAME, _KERNELS = "/run/game.py", "/run/kernels"


class Sandbox:
    def __init__(self, limits: Limits, folder: Path, isolation: Isolation) -> None:
        self._limits, self._isolation = limits, isolation
        self._socket = folder / "referee.sock"
        self._covers = proc_covers.covers(folder)
        self._views: dict[Path, tuple[Path, int]] = {}
        self._can_overlay = bubblewrap.can_overlay(empty_snapshot())
        self.address = f"unix:{self._socket}"

    async def listen(self) -> trio.SocketListener:
        """Take the bots' connections, in place of a referee."""
        socket = trio.socket.socket(trio.socket.AF_UNIX)
        await socket.bind(str(self._socket))
        socket.listen()
        return trio.SocketListener(socket)

    async def run_bot(
        self,
        bot: Program,
        variables: Mapping[str, str],
        on_output: OnOutput,
        player: LinePlayer | None = None,
        task_status: trio.TaskStatus[Process] = trio.TASK_STATUS_IGNORED,
    ) -> None:
        """Run a process of a bot, which connects by gRPC unless there is a `player` for it."""
        socket = [] if player else ["--ro-bind", str(self._socket), _SOCKET]
        own_folder, first, copied = await self._view_of(bot.folder)
        mounts = [*own_folder, *socket, *self._covers, *runtime.mounts(bot.packages)]
        environment = {
            **runtime.environment(bot.packages),
            "PYTHONDONTWRITEBYTECODE": "1",
            **variables,
        }
        for folder in runtime.own_environment(bot):
            mounts += ["--ro-bind", str(folder), str(folder)]
            environment.pop("PYTHONPATH", None)  # Croupier's packages must not hide that one's.
        environment["CROUPIER_ADDRESS"] = f"unix:{_SOCKET}"
        mounts += ["--ro-bind-try", str(compiling.kernels_folder()), _KERNELS]
        environment[compiling.FOLDER] = _KERNELS
        if GAME_FILE in variables:
            mounts += ["--ro-bind", variables[GAME_FILE], _GAME]
            environment[GAME_FILE] = _GAME
        argv = [*first, *transports.command(bot.protocol, bot.command, player)]
        # Some processes are not the bot's own: bubblewrap's init, and any helpers or bridge.
        own = 1 + (player.helpers if player else 2 * (bot.protocol != "grpc"))
        if self._isolation is Isolation.PARTNERS:
            argv = proc_covers.without_proc(argv)
        limits = replace(self._limits, scratch=self._limits.scratch + copied)
        with seccomp.opened() as calls:
            argv = bubblewrap.wrap(argv, mounts, self._limits.scratch, calls)
            command = transports.wired(Command(argv, None, environment, handles=[calls]), player)
            scratch = *SCRATCH, BOT_FOLDER
            await run_monitored(
                command, limits, own, on_output, scratch, self._isolation, task_status
            )

    async def _view_of(self, snapshot: Path) -> tuple[list[str], list[str], int]:
        """Return the mounts for a bot's folder, the words that fill it, and the bytes they copy."""
        os.utime(snapshot)  # It is in use, so it stays in the cache.
        if self._can_overlay:
            return bubblewrap.overlay_of(snapshot), [], 0
        if snapshot not in self._views:
            view = Path(tempfile.mkdtemp(dir=self._socket.parent))
            await trio.to_thread.run_sync(make_view, snapshot, view, Path(_SNAPSHOT))
            self._views[snapshot] = view, 2 * int(await trio.to_thread.run_sync(disk_used, view))
        view, size = self._views[snapshot]
        mounts = ["--ro-bind", str(snapshot), _SNAPSHOT, "--ro-bind", str(view), _VIEW]
        mounts += bubblewrap.scratch_at(BOT_FOLDER, self._limits.scratch + size)
        return mounts, ["sh", "-c", f'cp -R {_VIEW}/. . && exec "$@"', "sh"], size


@contextmanager
def open_sandbox(limits: Limits, isolation: Isolation = Isolation.NONE) -> Iterator[Sandbox]:
    # A socket's path has room for only about 100 bytes.
    parent = None if len(tempfile.gettempdir()) < 60 else "/tmp"
    with tempfile.TemporaryDirectory(prefix="croupier-", dir=parent) as folder:
        yield Sandbox(limits, Path(folder), isolation)
