"""Starts bots in the sandbox, and checks beforehand that none would see too much."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import trio

from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError, Problems
from tournaments.model.setup import Limits
from tournaments.processes.process import Command, Process
from tournaments.processes.sandbox import runtime, seccomp
from tournaments.processes.sandbox.bubblewrap import BOT_FOLDER, wrap
from tournaments.processes.sandbox.watch import run_watched
from tournaments.processes.transcriber import OnOutput

_SOCKET = "/run/referee.sock"


class Jail:
    def __init__(self, limits: Limits, socket: Path) -> None:
        self._limits = limits
        self._socket = socket
        self.address = f"unix:{socket}"

    async def run_bot(
        self,
        bot: BotSpec,
        variables: Mapping[str, str],
        on_output: OnOutput,
        task_status: trio.TaskStatus[Process] = trio.TASK_STATUS_IGNORED,
    ) -> None:
        folder = ["--ro-bind", str(bot.folder), BOT_FOLDER] if bot.folder else ["--dir", BOT_FOLDER]
        mounts = [*folder, "--ro-bind", str(self._socket), _SOCKET, *runtime.mounts(bot.packages)]
        environment = {**runtime.environment(bot.packages), **variables}
        environment["CROUPIER_ADDRESS"] = f"unix:{_SOCKET}"
        own = 1 if bot.protocol == "grpc" else 2  # bubblewrap's init, and the bridge.
        with seccomp.opened() as calls:
            argv = wrap(bot.argv(), mounts, self._limits.scratch, calls)
            command = Command(argv, None, environment, handles=[calls])
            await run_watched(command, self._limits, own, on_output, task_status)


@contextmanager
def open_jail(limits: Limits) -> Iterator[Jail]:
    # A socket's path has room for only about 100 bytes.
    parent = None if len(tempfile.gettempdir()) < 60 else "/tmp"
    with tempfile.TemporaryDirectory(prefix="croupier-", dir=parent) as folder:
        yield Jail(limits, Path(folder, "referee.sock"))


def check_exposure(bots: Sequence[BotSpec], private: Iterable[Path]) -> None:
    """Refuse a layout in which a bot could read a private file or a rival's folder."""
    secrets = [path.resolve() for path in private]
    within: dict[Path, list[tuple[BotSpec | None, str]]] = defaultdict(list)
    named: list[tuple[Path, BotSpec | None, str]] = [(path, None, str(path)) for path in secrets]
    named += [(b.folder, b, f"the folder of its rival {b.name!r}") for b in bots if b.folder]
    shared = {path.resolve(): path for path in runtime.shared_paths()}
    with Problems() as problems:
        for path, owner, what in named:
            for folder in (path, *path.parents):
                within[folder].append((owner, what))
                if folder in shared:
                    problem = f"is inside {shared[folder]}, which every sandbox can read"
                    problems.add(InputError(f"{path} {problem}. Move it elsewhere."))
        for bot in bots:
            problems.read(_check_folder, bot, within[bot.folder] if bot.folder else ())


def _check_folder(bot: BotSpec, inside: Sequence[tuple[BotSpec | None, str]]) -> None:
    for owner, what in inside:
        if not owner or (owner.folder, owner.command) != (bot.folder, bot.command):
            raise InputError(
                f"bot {bot.name!r} runs in {bot.folder}, where it could read {what}. "
                "Move the bot into a folder that holds nothing else, and name that folder "
                'in its entry: path = "DIR" if it has a bot.toml, or else folder = "DIR".'
            )
