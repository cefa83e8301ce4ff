"""Watches a sandboxed process tree, and ends it when it goes over a limit."""

import time
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path

import trio

from referee.dispatch.bot_status import Trouble
from tournaments.bots.output_tagger import OnOutput
from tournaments.bots.process import Process
from tournaments.bots.sandbox.bubblewrap import SCRATCH
from tournaments.model import text
from tournaments.model.setup import Limits, Setup
from tournaments.platform.linux import cgroups
from tournaments.platform.linux.cgroups import MAX_THREADS
from tournaments.platform.linux.idleness import IdleDetector
from tournaments.platform.linux.probe import Probe, Reading
from tournaments.platform.process_trees import Command

INTERVAL = 0.1
CROWD = 100
"""Past so many sandboxes, each is frozen between its turns. Even an idle runtime keeps waking."""
_STOPPING_SECONDS = 1
"""The longest that a thread is waited for, to take the signal that stops it."""
_INSPECTIONS = 100
"""How many are made in a second, of all idle sandboxes together. None waits over a second."""
_GRID = INTERVAL / 5
"""Inspections fall due at multiples of this, so that many share one waking."""


class Isolation(Enum):
    """Whom a bot could gain by signalling to, which any two running processes can do."""

    NONE = auto()  # It has one opponent. It is frozen out of turn only if it wastes a processor.
    RIVALS = auto()  # It is frozen between its turns.
    PARTNERS = auto()  # And the referee does not go on until every thread of it has stopped.

    @classmethod
    def of(cls, setup: Setup) -> "Isolation":
        return cls.PARTNERS if setup.sides else cls.RIVALS if setup.seats > 2 else cls.NONE


class Monitor:
    """Inspects one sandbox, from when it starts until it ends."""

    alive = 0

    def __init__(
        self,
        process: Process,
        limits: Limits,
        own: int,
        cgroup: Path | None,
        scratch: Sequence[str],
        isolation: Isolation,
    ) -> None:
        """`own` is how many processes in the sandbox are Croupier's, and not the bot's."""
        self._process, self._limits, self._own, self._cgroup = process, limits, own, cgroup
        self._isolation = isolation
        self._probe = Probe(self._processes_inside, scratch)
        self._idleness = IdleDetector(self._processes_inside)
        self._inspected_at = 0.0
        self._cpu_when_idle: float | None = None
        self._runs_out_of_turn = False

    def _processes_inside(self) -> list[int]:
        return self._process.tree()[1:]  # The first is bubblewrap, which is outside.

    def after_answer(self) -> None:
        """Inspect the sandbox unless that has just been done, and freeze it if that is needed."""
        self._cpu_when_idle, now = None, time.monotonic()
        is_due = now - self._inspected_at > max(INTERVAL / 2, Monitor.alive / _INSPECTIONS)
        if is_due or not self._probe.is_attached:
            self.inspect()
        if self._runs_out_of_turn or Monitor.alive > CROWD or self._isolation is not Isolation.NONE:
            self._freeze()
        if self._isolation is Isolation.PARTNERS:
            while self._probe.can_run() and time.monotonic() < now + _STOPPING_SECONDS:
                time.sleep(0)

    def _freeze(self) -> None:
        probe = self._probe
        self._process.freeze([-probe.group] if probe.is_attached else self._process.tree())

    def inspect_unless_idle(self) -> None:
        if Monitor.alive <= CROWD or not self._probe.is_attached:
            self.inspect()
        elif not self._idleness.is_idle():
            self._idleness.note_inspection(self.inspect())

    def interval(self) -> float:
        """Return the seconds until the next inspection."""
        if not self._probe.is_attached:
            return _GRID
        if not self._process.idle:
            return INTERVAL
        return min(max(INTERVAL, Monitor.alive / _INSPECTIONS), 1)

    def inspect(self) -> list[str]:
        """End the sandbox if it is over a limit, and return the processes that were seen."""
        now, before = time.monotonic(), self._inspected_at
        self._inspected_at = now
        reading = self._probe.read()
        if not self._process.breach and (breach := self._breach(reading)):
            self._process.breach = breach
            self._process.kill()

        # A bot that burns a processor out of turn is frozen between its turns from then on.
        cpu, is_idle = reading.cpu_seconds, self._process.idle
        allowed = 0.025 + (now - before) / 10
        if is_idle and self._cpu_when_idle is not None and cpu - self._cpu_when_idle > allowed:
            self._runs_out_of_turn = True
            self._freeze()
        self._cpu_when_idle = cpu if is_idle else None
        return reading.folders

    def _breach(self, reading: Reading) -> Trouble | None:
        limits, cgroup = self._limits, self._cgroup
        if reading.uses_more_memory_than(limits.memory) or (
            cgroup and cgroups.hit_memory_max(cgroup)
        ):
            return Trouble("memory", f"it used more than {text.size(limits.memory)} of memory")
        if len(reading.stats) - self._own > limits.processes:
            return Trouble("processes", f"it ran more than {limits.processes} processes")
        if reading.threads > MAX_THREADS or (cgroup and cgroups.hit_pids_max(cgroup)):
            return Trouble("processes", f"it ran more than {MAX_THREADS} threads")
        if self._probe.scratch_used() > limits.scratch:
            return Trouble("scratch", f"it kept more than {text.size(limits.scratch)} in scratch")
        if self._process.printed > limits.output:
            return Trouble("output", f"it printed more than {text.size(limits.output)} in one game")
        if cgroup and cgroups.was_killed_for_memory(cgroup):
            return Trouble("crash", "the machine ran out of memory, and ended it", excused=True)
        return None

    def close(self) -> None:
        self._probe.close()


async def run_monitored(
    command: Command,
    limits: Limits,
    own: int,
    on_output: OnOutput,
    scratch: Sequence[str] = SCRATCH,
    isolation: Isolation = Isolation.NONE,
    task_status: trio.TaskStatus[Process] = trio.TASK_STATUS_IGNORED,
) -> None:
    """Like `Process.run`, for a command that `bubblewrap.wrap` has made."""
    with cgroups.limited(limits.memory) as cgroup:
        confined = replace(command, cgroup=str(cgroup or ""))
        async with trio.open_nursery() as nursery:
            process = await nursery.start(Process.run, confined, on_output)
            assert isinstance(process, Process)
            monitor = Monitor(process, limits, own, cgroup, scratch, isolation)
            process.inspect = monitor.after_answer
            process.check_limits_at_end = monitor.inspect
            Monitor.alive += 1
            try:
                task_status.started(process)
                while not process.ended.is_set():
                    with trio.move_on_at(
                        round((trio.current_time() + monitor.interval()) / _GRID) * _GRID
                    ):
                        await process.ended.wait()
                    monitor.inspect_unless_idle()
            finally:
                process.inspect = process.check_limits_at_end = lambda: None
                Monitor.alive -= 1
                monitor.close()
