"""Watches a sandboxed process tree, and ends it when it goes over a limit."""

import os
import time
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path

import trio

from referee.floor.conduct import Trouble
from tournaments.model import text
from tournaments.model.setup import Limits, Setup
from tournaments.processes.keeper import listdir, read
from tournaments.processes.process import Command, Process
from tournaments.processes.sandbox import cgroups
from tournaments.processes.sandbox.bubblewrap import MAX_THREADS, SCRATCH
from tournaments.processes.sandbox.stillness import Stillness
from tournaments.processes.transcriber import OnOutput

INTERVAL = 0.1
CROWD = 100
"""Past so many sandboxes, each is frozen between its turns. Even an idle runtime keeps waking."""
_STOPPING_SECONDS = 1
"""The longest that a thread is waited for, to take the signal that stops it."""
_LOOKS = 100
"""A second, at all the processes that have no turn. One that has run waits a second at most."""
_GRID = INTERVAL / 5
"""Looks fall due at multiples of this, so that many share one waking."""
_PAGE = os.sysconf("SC_PAGE_SIZE")
_TICK = 1 / os.sysconf("SC_CLK_TCK")
_FILE_COST = 1024  # An empty file takes kernel memory too.


class Isolation(Enum):
    """Whom a bot could gain by signalling to, which any two running processes can do."""

    NONE = auto()  # It has one opponent. It is frozen out of turn only if it wastes a processor.
    RIVALS = auto()  # It is frozen between its turns.
    PARTNERS = auto()  # And the referee does not go on until every thread of it has stopped.

    @classmethod
    def of(cls, setup: Setup) -> "Isolation":
        return cls.PARTNERS if setup.sides else cls.RIVALS if setup.seats > 2 else cls.NONE


class Watch:
    alive = 0

    def __init__(
        self, process: Process, limits: Limits, own: int, cgroup: Path | None, isolation: Isolation
    ) -> None:
        """`own` is how many processes in the sandbox are Croupier's, and not the bot's."""
        self._process, self._limits, self._own, self._cgroup = process, limits, own, cgroup
        # The sandbox's own /proc and scratch folders. Held open, they outlast the bot.
        self._handles: list[int] = []
        self._isolation = isolation
        self._looked = 0.0
        self._idle_cpu: float | None = None
        self._restless = False
        self._group = 0  # That of the sandbox's init, which its processes begin in.
        self._stillness = Stillness(process)

    def glance(self) -> None:
        """For when the bot has just answered: a look, unless there has just been one."""
        self._idle_cpu, now = None, time.monotonic()
        if now - self._looked > max(INTERVAL / 2, Watch.alive / _LOOKS) or not self.attached:
            self.look()
        if self._restless or Watch.alive > CROWD or self._isolation is not Isolation.NONE:
            self._freeze()
        if self._isolation is Isolation.PARTNERS:
            while self._can_run() and time.monotonic() < now + _STOPPING_SECONDS:
                time.sleep(0)

    def _freeze(self) -> None:
        self._process.freeze([-self._group] if self.attached else self._process.tree())

    def _can_run(self) -> bool:
        """Whether any thread is running, or is in a sleep that another process could end."""
        return any(
            read(f"{folder}/task/{thread}/stat").rpartition(b")")[2][1:2] in (b"R", b"S")
            for folder in self._process_folders()
            for thread in listdir(f"{folder}/task")
        )

    def patrol(self) -> None:
        """A look, unless nothing in the sandbox has run since the last."""
        if Watch.alive <= CROWD or not self.attached:
            self.look()
        elif not self._stillness.holds():
            self._stillness.vouch(self.look())

    def interval(self) -> float:
        if not self.attached:
            return _GRID
        return min(max(INTERVAL, Watch.alive / _LOOKS), 1) if self._process.idle else INTERVAL

    def look(self) -> list[str]:
        """Returns the processes that it saw."""
        now, before = time.monotonic(), self._looked
        self._looked = now
        folders = self._process_folders()
        stats = [s for f in folders if (s := read(f"{f}/stat").rpartition(b")")[2].split())]
        if not self._process.breach and (breach := self._breach(folders, stats)):
            self._process.breach = breach
            self._process.kill()

        # A bot that burns a processor out of turn is frozen between its turns from then on.
        cpu = _TICK * sum(int(ticks) for stat in stats for ticks in stat[11:15])
        idle, allowed = self._process.idle, 0.025 + (now - before) / 10
        if self._idle_cpu is not None and cpu - self._idle_cpu > allowed and idle:
            self._restless = True
            self._freeze()
        self._idle_cpu = cpu if idle else None
        return folders

    def _breach(self, folders: list[str], stats: list[list[bytes]]) -> Trouble | None:
        limits, cgroup = self._limits, self._cgroup
        if _is_over(limits.memory, folders, stats) or (cgroup and cgroups.hit_memory_max(cgroup)):
            return Trouble("memory", f"it used more than {text.size(limits.memory)} of memory")
        if len(stats) - self._own > limits.processes:
            return Trouble("processes", f"it ran more than {limits.processes} processes")
        threads = sum(int(stat[17]) for stat in stats)
        if threads > MAX_THREADS or (cgroup and cgroups.hit_pids_max(cgroup)):
            return Trouble("processes", f"it ran more than {MAX_THREADS} threads")
        if self.scratch_used() > limits.scratch:
            return Trouble("scratch", f"it kept more than {text.size(limits.scratch)} in scratch")
        if self._process.printed > limits.output:
            return Trouble("output", f"it printed more than {text.size(limits.output)} in one game")
        if cgroup and cgroups.was_killed_for_memory(cgroup):
            return Trouble("crash", "the machine ran out of memory, and ended it", excused=True)
        return None

    def scratch_used(self) -> int:
        return sum(
            (each.f_blocks - each.f_bfree) * each.f_frsize
            + (each.f_files - each.f_ffree - 1) * _FILE_COST
            for each in map(os.fstatvfs, self._handles[1:])
        )

    def _process_folders(self) -> list[str]:
        """Through the sandbox's /proc, one listing gives the whole tree."""
        if not self._handles:
            inside = self._process.tree()[1:]  # The first is bubblewrap, outside.
            if len(inside) < 2 or not self._attach(inside[0]):
                return [f"/proc/{pid}" for pid in inside]
        proc = f"/proc/self/fd/{self._handles[0]}"
        return [f"{proc}/{name}" for name in listdir(proc) if name.isdigit()]

    def _attach(self, init: int) -> bool:
        self._group = init
        try:
            for folder in ("/proc", *SCRATCH):
                self._handles.append(os.open(f"/proc/{init}/root{folder}", os.O_RDONLY))
        except OSError:
            self.close()
        return bool(self._handles)

    @property
    def attached(self) -> bool:
        return bool(self._handles)

    def close(self) -> None:
        while self._handles:
            os.close(self._handles.pop())


def kilobytes(table: bytes, name: bytes) -> int | None:
    words = table.split()
    return 1024 * int(words[words.index(name) + 1]) if name in words else None


@lru_cache(maxsize=1)
def _shared_memory(_moment: int) -> int | None:
    return kilobytes(read("/proc/meminfo"), b"Shmem:")


def _is_over(limit: int, folders: list[str], stats: list[list[bytes]]) -> bool:
    """The cheap bound comes first: all that is resident, and all of the machine's shared memory."""
    resident = _PAGE * sum(int(stat[21]) for stat in stats)
    shared = _shared_memory(int(time.monotonic() / _GRID))
    if shared is not None and resident + shared <= limit:
        return False
    in_files = _in_memory_files(folders)
    if resident + in_files <= limit:
        return False
    # Count once the pages that processes share, and those of a memfd that are mapped too.
    private = mapped = 0
    for folder, stat in zip(folders, stats, strict=False):
        table = read(f"{folder}/smaps_rollup")
        of_files = kilobytes(table, b"Pss_Shmem:") or 0
        private += (kilobytes(table, b"Pss:") or _PAGE * int(stat[21])) - of_files
        mapped += of_files
    return private + max(mapped, in_files) > limit


def _in_memory_files(folders: list[str]) -> int:
    """What the processes' open memfds hold. No process's resident size includes that."""
    sizes = {}
    for folder in folders:
        for handle in listdir(f"{folder}/fd"):
            with suppress(OSError):
                if os.readlink(path := f"{folder}/fd/{handle}").startswith("/memfd:"):
                    status = os.stat(path)
                    sizes[status.st_ino] = 512 * status.st_blocks
    return sum(sizes.values())


async def run_watched(
    command: Command,
    limits: Limits,
    own: int,
    on_output: OnOutput,
    isolation: Isolation = Isolation.NONE,
    task_status: trio.TaskStatus[Process] = trio.TASK_STATUS_IGNORED,
) -> None:
    """Like `Process.run`, for a command that `bubblewrap.wrap` has made."""
    with cgroups.limited(limits.memory) as cgroup:
        confined = replace(command, cgroup=str(cgroup or ""))
        async with trio.open_nursery() as nursery:
            process = await nursery.start(Process.run, confined, on_output)
            assert isinstance(process, Process)
            watch = Watch(process, limits, own, cgroup, isolation)
            process.inspect = watch.glance
            process.inquest = watch.look
            Watch.alive += 1
            try:
                task_status.started(process)
                while not process.ended.is_set():
                    with trio.move_on_at(
                        round((trio.current_time() + watch.interval()) / _GRID) * _GRID
                    ):
                        await process.ended.wait()
                    watch.patrol()
            finally:
                process.inspect = process.inquest = lambda: None
                Watch.alive -= 1
                watch.close()
