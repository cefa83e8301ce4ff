"""One running command, with everything that it starts."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import trio

from referee.dispatch.bot_status import Trouble
from referee.dispatch.clock import Usage
from referee.engine.records import LogTag
from referee.service.transport import Transport
from tournaments.bots.output_tagger import OnOutput, OutputTagger
from tournaments.model.errors import Failure
from tournaments.model.output import last_lines
from tournaments.model.text import harmless, indent
from tournaments.platform import process_trees, supervisor
from tournaments.platform.channels import read_waiting
from tournaments.platform.process_trees import Command

_CHUNK = 64 * 1024
_MARKS_IN_A_PIPE = 2000
"""This many marks can wait unread, with room to spare for what the bot may print."""


class Process:
    transport: Transport | None = None

    def __init__(self, inner: trio.Process, on_output: OnOutput) -> None:
        self._inner, self._tagger = inner, OutputTagger(on_output)
        self._pause, self._has_printed = trio.CancelScope(), False
        self.ended = trio.Event()
        """Set once the whole tree is gone and its output has been read."""
        self.advise: Callable[[Trouble], Trouble] = lambda trouble: trouble
        """Adds what is known of the bot to an account of its fault."""
        self.inspect: Callable[[], None] = lambda: None
        """Called each time that it has answered."""
        self.check_limits_at_end: Callable[[], object] = lambda: None
        """Checks its limits once more when it has ended, in case they are why."""
        self.printed = 0
        """Bytes of output since it last finished a game."""
        self.breach: Trouble | None = None
        """The limit that it went over."""
        self.idle = self.was_woken = False
        self._frozen: set[int] = set()

    @classmethod
    async def run(
        cls,
        command: Command,
        on_output: OnOutput,
        task_status: trio.TaskStatus["Process"] = trio.TASK_STATUS_IGNORED,
    ) -> None:
        """Run a command, as a task for `nursery.start`. Cancelling it ends the process."""
        try:
            inner = await process_trees.start_supervised(command)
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
            process.check_limits_at_end()
            process.ended.set()

    async def _drain(self) -> None:
        assert self._inner.stdout
        while data := bytes(await self._inner.stdout.receive_some(_CHUNK)):
            printed = self._take(data)
            # A flood costs the referee a little, and the bot the rest. Marks alone can wait.
            if self._inner.returncode is None:
                pause = 0.002 if printed else 0.02 if self._has_printed else 1
                with trio.move_on_after(pause) as self._pause:
                    await trio.sleep_forever()

    def _take(self, data: bytes) -> int:
        """Return how much of it was not marks."""
        self.printed += (printed := self._tagger.take(data))
        self._has_printed |= bool(printed)
        return printed

    def add_to_log(self, line: str) -> None:
        """Put a line of Croupier's own among what it has printed."""
        self._tagger.take(f"{line}\n".encode())

    async def mark(self, written: bytes) -> None:
        """Put a mark after all that it has printed so far, for a bot that writes none itself."""
        assert self._inner.stdout
        self._hurry()
        if data := await read_waiting(self._inner.stdout):
            self._take(data)
        if self._tagger.awaited:
            self._tagger.take(written)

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
        self._tagger.finish()
        await self._inner.stdout.aclose()

    def kill(self) -> None:
        if self._inner.returncode is None:
            process_trees.end_tree(self._inner.pid)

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
        process_trees.freeze(pids)
        self._frozen.update(pids)

    def thaw(self) -> None:
        process_trees.thaw([*self._frozen])
        self._frozen.clear()

    def wake(self, finished_a_game: bool = False, moments: Sequence[LogTag | None] = ()) -> None:
        self._tagger.awaited += moments
        if len(self._tagger.awaited) > _MARKS_IN_A_PIPE:
            self._hurry()
        self.idle, self.was_woken = False, True
        if finished_a_game:
            self.printed = 0
        if self._frozen:
            self.thaw()

    def tree(self) -> list[int]:
        return supervisor.descendants(self._inner.pid) if self._inner.returncode is None else []

    def usage(self) -> Usage:
        """Return the time that its whole tree has run, and has waited for a processor."""
        self._hurry()  # It is asked when the bot is silent, which a full pipe could be making it.
        return Usage(*process_trees.scheduler_times((self._inner.pid, *self.tree())))

    @property
    def code(self) -> int | None:
        return self._inner.returncode

    def ending(self) -> str:
        """Return the words that finish the sentence "it ...", about how it ended."""
        return process_trees.describe_exit(self.code or 0)

    def explain(self, trouble: Trouble) -> Trouble:
        """Add to a fault any limit that the process broke, and its last output."""
        trouble = self.breach or self.advise(trouble)
        detail = harmless(trouble.detail)
        if output := self.last_output():
            detail += f". Its last output:\n{indent(output)}"
        return replace(trouble, detail=detail)

    def last_output(self, lines: int = 8) -> str:
        return last_lines(self._tagger.recent, lines)
