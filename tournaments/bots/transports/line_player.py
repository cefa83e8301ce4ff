"""Puts the referee's batches to a program that is asked one turn at a time, in lines of text."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

import trio

from croupier.v1 import referee_pb2 as pb
from croupier_bot.stream import SEND_EVERY, is_urgent
from referee.dispatch.bot_status import Trouble
from referee.service.transport import BotEnd
from tournaments.platform.channels import Channel

MAX_LINE = 128 * 1024


class Program(Protocol):
    """The process that a player has been started in."""

    def kill(self) -> None: ...

    def add_to_log(self, line: str) -> None: ...

    async def mark(self, written: bytes) -> None:
        """Put a batch's mark after all that it has printed so far."""


class HungUp(Exception):
    """The program can play no further. Any message says why, unless its exit will."""


class LinePlayer(ABC):
    """One process of such a bot. Make this first, start its `command`, and then call `play`."""

    helpers = 0
    """How many processes `command` runs beside the bot's own."""
    _channel: Channel
    _program: Program

    def __init__(self, is_sandboxed: bool) -> None:
        self.stdin: int | None = None
        self.stdout: int | None = None
        """The file descriptors that the command is to be given, if it needs them."""
        self._unread = b""

    def command(self, argv: Sequence[str]) -> list[str]:
        """Return what to start, given the bot's own command."""
        return list(argv)

    @staticmethod
    @abstractmethod
    def reworded(trouble: Trouble, exit_code: int | None, start_time: float) -> Trouble:
        """Put a fault in the terms of this protocol, since the referee knows only of streams."""

    @abstractmethod
    async def _start(self) -> pb.Hello:
        """Wait until the program is ready to be timed."""

    @abstractmethod
    async def _welcome(self, welcome: pb.Welcome) -> None: ...

    @abstractmethod
    async def _tell(self, end: pb.GameEnd, is_followed: bool) -> None:
        """`is_followed` says that a mark comes next, for which it should be done with this end."""

    def _prepare(self, turns: Sequence[pb.Turn]) -> None:  # noqa: B027
        """Do for a whole batch what would be slower between the program's answers."""

    @abstractmethod
    async def _ask(self, turn: pb.Turn) -> pb.Answer: ...

    @abstractmethod
    async def _finish(self) -> None:
        """Let the program know that nothing more will come."""

    @abstractmethod
    def close(self) -> None: ...

    async def play(self, stream: BotEnd, program: Program) -> None:
        """Play until the stream ends, or the program hangs up."""
        self._program = program
        try:
            await self._welcome(await stream.join(await self._start()))
            async for batch in stream:
                await self._work_through(batch, stream)
        except HungUp as why:
            if str(why):
                program.add_to_log(f"croupier: {why}")
        except trio.EndOfChannel:
            pass
        stream.hang_up()
        await self._finish()

    async def _work_through(self, batch: pb.Batch, stream: BotEnd) -> None:
        """Time the program from now, since any delay before this was the referee's."""
        written, ends, turns = batch.mark.encode(), batch.ends[:], batch.turns[:]
        self._prepare(turns)
        delay = time.perf_counter() - stream.last_sent
        for done, end in enumerate(ends, 1):
            if written:
                await self._program.mark(written)
            await self._tell(end, bool(written and (turns or done < len(ends))))
        ready, due = list[pb.Answer](), time.perf_counter() + SEND_EVERY
        for turn in turns:
            if written:
                await self._program.mark(written)
            ready.append(answer := await self._ask(turn))
            if (is_urgent(answer) or time.perf_counter() >= due) and turn is not turns[-1]:
                paused = time.perf_counter()
                stream.say(_request(ready), paused - delay)
                await trio.lowlevel.checkpoint()
                delay += time.perf_counter() - paused
                ready, due = [], time.perf_counter() + SEND_EVERY
        if written:
            await self._program.mark(written)
        if ready:
            stream.say(_request(ready), time.perf_counter() - delay)

    def _has_line(self) -> bool:
        return self._unread.find(b"\n") >= 0 or len(self._unread) > MAX_LINE

    def _take_line(self) -> str:
        line, _, self._unread = self._unread.partition(b"\n")
        return line.decode(errors="replace").removeprefix("\ufeff").strip()

    async def _read_more(self) -> bool:
        """Wait for the program to say more, and return False if it never will."""
        data = await self._channel.read()
        self._unread += data
        return bool(data)

    def _read_now(self) -> None:
        """Take what has already come. A quick program has often answered before `write` returns."""
        if not self._has_line():
            self._unread += self._channel.read_now()


def _request(answers: Sequence[pb.Answer]) -> pb.PlayRequest:
    request = pb.PlayRequest()
    request.answers.answers.extend(answers)
    return request
