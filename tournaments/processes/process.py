"""One running command, with everything that it starts."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import trio

from referee.floor.clock import STEP, Usage
from referee.floor.conduct import Trouble
from referee.records import Moment
from tournaments.model.errors import Failure
from tournaments.model.output import last_lines
from tournaments.model.text import harmless, indent
from tournaments.processes import keeper
from tournaments.processes.transcriber import OnOutput, Transcriber

_CHUNK = 64 * 1024
_MARKS_IN_A_PIPE = 2000
"""So many can wait unread, with room to spare for what the bot may print."""


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    folder: Path | None
    environment: Mapping[str, str]
    cgroup: str = ""
    handles: Sequence[int] = ()
    """File descriptors that it inherits."""


class Process:
    def __init__(self, inner: trio.Process, on_output: OnOutput) -> None:
        self._inner, self._transcriber = inner, Transcriber(on_output)
        self._pause, self._has_printed = trio.CancelScope(), False
        self.ended = trio.Event()
        """Set once the whole tree is gone and its output has been read."""
        self.advise: Callable[[Trouble], Trouble] = lambda trouble: trouble
        """Adds what is known of the bot to an account of its fault."""
        self.inspect: Callable[[], None] = lambda: None
        """Called each time that it has answered."""
        self.inquest: Callable[[], object] = lambda: None
        """Checks its limits once more when it has ended, in case they are why."""
        self.printed = 0
        """Bytes of output since it last finished a game."""
        self.breach: Trouble | None = None
        """The limit that it went over."""
        self.idle = False
        self._frozen: set[int] = set()
        self._starved = 0.0

    @classmethod
    async def run(
        cls,
        command: Command,
        on_output: OnOutput,
        task_status: trio.TaskStatus["Process"] = trio.TASK_STATUS_IGNORED,
    ) -> None:
        """For `nursery.start`. Cancelling it ends the process."""
        try:
            inner = await trio.lowlevel.open_process(
                [sys.executable, "-I", "-S", keeper.__file__, command.cgroup, *command.argv],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=command.folder if command.folder and command.folder.is_dir() else "/",
                env=command.environment,
                pass_fds=command.handles,
                start_new_session=True,  # Ctrl-C is for the runner, which then stops the bots.
            )
        except OSError as error:
            raise Failure(f"this machine cannot start another process: {error}") from None
        process = cls(inner, on_output)
        try:
            task_status.started(process)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(process._drain)
                await inner.wait()
                process._hurry()
                nursery.cancel_scope.deadline = trio.current_time() + 0.5
        finally:
            with trio.CancelScope(shield=True):
                await process._clean_up()
            process.inquest()
            process.ended.set()

    async def _drain(self) -> None:
        assert self._inner.stdout
        while data := bytes(await self._inner.stdout.receive_some(_CHUNK)):
            self.printed += (printed := self._transcriber.take(data))
            self._has_printed |= bool(printed)
            # A flood costs the referee a little, and the bot the rest. Marks alone can wait.
            if self._inner.returncode is None:
                pause = 0.002 if printed else 0.02 if self._has_printed else 1
                with trio.move_on_after(pause) as self._pause:
                    await trio.sleep_forever()

    def _hurry(self) -> None:
        """Read on now."""
        self._pause.cancel()

    async def _clean_up(self) -> None:
        assert self._inner.stdin and self._inner.stdout
        self.kill()
        await self._inner.stdin.aclose()
        with trio.move_on_after(10):
            await self._inner.wait()
        self._inner.kill()
        with trio.move_on_after(0.1):
            await self._drain()
        self._transcriber.finish()
        await self._inner.stdout.aclose()

    def kill(self) -> None:
        if self._inner.returncode is None:
            keeper.send([self._inner.pid], signal.SIGTERM)
            keeper.send([self._inner.pid], signal.SIGCONT)

    async def stop(self, grace: float = 0) -> None:
        """Wait up to `grace` seconds for it to end by itself, and then end it."""
        if grace:
            self.wake()
        with trio.move_on_after(grace):
            await self.ended.wait()
        self.kill()
        await self.ended.wait()

    def rest(self) -> None:
        self.idle = True
        self.inspect()

    def freeze(self, pids: list[int]) -> None:
        """Stop these, or groups given as negative numbers, until it is next woken."""
        keeper.send(pids, signal.SIGSTOP)
        self._frozen.update(pids)

    def thaw(self) -> None:
        keeper.send([*self._frozen], signal.SIGCONT)
        self._frozen.clear()

    def wake(self, afresh: bool = False, moments: Sequence[Moment | None] = ()) -> None:
        self._transcriber.awaited += moments
        if len(self._transcriber.awaited) > _MARKS_IN_A_PIPE:
            self._hurry()
        self.idle = False
        if afresh:
            self.printed = 0
        if self._frozen:
            self.thaw()

    def tree(self) -> list[int]:
        return keeper.descendants(self._inner.pid) if self._inner.returncode is None else []

    def usage(self) -> Usage:
        """From the scheduler's own accounts. All zero where there is no /proc."""
        self._hurry()  # It is asked when the bot is silent, which a full pipe could be making it.
        running = waiting = 0
        ready = False
        for pid in (self._inner.pid, *self.tree()):
            for thread in keeper.listdir(f"/proc/{pid}/task"):
                task = f"/proc/{pid}/task/{thread}"
                if times := keeper.read(f"{task}/schedstat").split():
                    running, waiting = running + int(times[0]), waiting + int(times[1])
                ready |= keeper.read(f"{task}/stat").rpartition(b")")[2][1:2] in (b"R", b"D")
        # A wait enters those accounts only when it ends, so allow for one that is under way.
        self._starved += STEP * ready
        return Usage(running / 1e9, waiting / 1e9 + self._starved)

    @property
    def code(self) -> int | None:
        return self._inner.returncode

    def ending(self) -> str:
        """How it ended, to finish the sentence "it ..."."""
        code = self.code or 0
        number = -code if code < 0 else code - 128
        if number in signal.valid_signals() and 0 < number < 32:
            return f"ended with exit code {128 + number} ({signal.Signals(number).name})"
        return f"ended with exit code {code}"

    def explain(self, trouble: Trouble) -> Trouble:
        """With any limit that it broke, and its last output."""
        trouble = self.breach or self.advise(trouble)
        detail = harmless(trouble.detail)
        if output := self.last_output():
            detail += f". Its last output:\n{indent(output)}"
        return replace(trouble, detail=detail)

    def last_output(self, lines: int = 8) -> str:
        return last_lines(self._transcriber.recent, lines)


def processors() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
