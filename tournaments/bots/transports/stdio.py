"""A stdio bot, which reads each turn as a line of JSON, and prints a line in answer."""

import time
from collections.abc import Sequence

import trio

from croupier.v1 import referee_pb2 as pb
from referee.dispatch.bot_status import Trouble
from referee.service.link import HUNG_UP
from tournaments.bots.transports import json_lines
from tournaments.bots.transports.line_player import HungUp, LinePlayer
from tournaments.platform.channels import Pipes

_WISHES = {f"hear {wish}": wish for wish in ("ends", "welcome", "text", "history")}
_MOST_STRAYS = 100
"""So many blank lines are passed over for one turn."""

NOT_FLUSHED = (
    "croupier: the bot is waiting for its next line, but no answer has come out of it. "
    "It probably forgot to flush stdout: end each answer with a newline, and flush."
)


class StdioPlayer(LinePlayer):
    """Every line sent starts with `{`. Sending that byte early shows when the program is reading.

    That tells start-up from thinking, and thinking from an answer stuck in a buffer.
    """

    def __init__(self, is_sandboxed: bool) -> None:
        super().__init__(is_sandboxed)
        self._channel = self._pipes = Pipes()
        self.stdin, self.stdout = self._pipes.stdin, self._pipes.stdout
        self._wants: set[str] = set()
        """What the program has asked for, with a line such as `hear ends`."""
        self._is_brace_sent = self._has_hung_up = False
        self._move_time = 0.0
        self._lines: dict[int, str] = {}

    def close(self) -> None:
        self._pipes.close()

    @staticmethod
    def reworded(trouble: Trouble, exit_code: int | None, start_time: float) -> Trouble:
        if trouble.kind == "connect":
            return Trouble(
                "timeout", f"it did not read its input within {start_time:g} s of starting"
            )
        if trouble is HUNG_UP:
            return Trouble("crash", "it closed its stdout")
        if trouble.kind == "crash" and exit_code == 0:
            return Trouble("crash", f"{trouble.detail}, but it must keep reading turns")
        return trouble

    async def _start(self) -> pb.Hello:
        self._pipes.note_start()
        await self._send_brace()
        pause = 0.001
        while not (self._pipes.is_all_read() or self._has_answer()):
            with trio.move_on_after(pause := min(1.2 * pause, 0.02)):
                await self._read_or_hang_up()
        self._read_now()
        self._has_answer()
        return pb.Hello(
            client="stdio",
            wants_text="text" in self._wants,
            wants_history="history" in self._wants,
        )

    async def _welcome(self, welcome: pb.Welcome) -> None:
        self._move_time = welcome.move_time
        if "welcome" in self._wants:
            await self._send(json_lines.welcome_line(welcome))

    async def _tell(self, end: pb.GameEnd, is_followed: bool) -> None:
        if "ends" in self._wants:
            await self._send(json_lines.end_line(end))
            if is_followed:
                await self._let_it_read_on()

    def _prepare(self, turns: Sequence[pb.Turn]) -> None:
        self._lines = {turn.id: json_lines.turn_line(turn) for turn in turns}

    async def _ask(self, turn: pb.Turn) -> pb.Answer:
        try:
            line = self._lines.pop(turn.id)
            self._refuse_strays()
            await self._send(line)
            return json_lines.read_answer(await self._answer(), turn)
        except ValueError as problem:
            return pb.Answer(turn=turn.id, problem=str(problem))

    async def _finish(self) -> None:
        if self._is_brace_sent and not self._has_hung_up:
            self._program.kill()  # It would see half a line.
        else:
            self._pipes.close_input()

    async def _send(self, line: str) -> None:
        data, self._is_brace_sent = f"{line[self._is_brace_sent :]}\n".encode(), False
        await self._pipes.write(data)

    async def _send_brace(self) -> None:
        self._is_brace_sent = True
        await self._pipes.write(b"{")

    async def _let_it_read_on(self) -> None:
        """Wait a moment for it to read on, which shows that it is done with the last line."""
        deadline = time.monotonic() + 0.002
        while time.monotonic() < deadline:
            if not self._pipes.is_all_read():
                await trio.lowlevel.checkpoint()
            elif self._is_brace_sent:
                return
            else:
                await self._send_brace()

    def _refuse_strays(self) -> None:
        """Raise `ValueError` if the program has printed a line that nobody asked for."""
        self._read_now()
        for _ in range(_MOST_STRAYS):
            if not self._has_answer():
                return
            if stray := self._take_line():
                raise ValueError(
                    f"it printed the extra line {stray[:80]!r} to stdout. stdout is for one answer "
                    "to each turn: print debug text to stderr"
                )

    async def _answer(self) -> str:
        """Return the next line. The referee keeps the clock; this only explains a silence."""
        self._read_now()
        if self._has_answer():
            return self._take_line()
        with trio.move_on_after(0.75 * (self._move_time or 4)):
            return await self._next_answer()
        await self._send_brace()
        while not self._pipes.is_all_read():
            with trio.move_on_after(0.01):
                return await self._next_answer()
        with trio.move_on_after(0.01):
            return await self._next_answer()
        self._program.add_to_log(NOT_FLUSHED)
        return await self._next_answer()

    async def _next_answer(self) -> str:
        while not self._has_answer():
            await self._read_or_hang_up()
        return self._take_line()

    async def _read_or_hang_up(self) -> None:
        if not await self._read_more():
            self._has_hung_up = True
            raise HungUp

    def _has_answer(self) -> bool:
        """Say whether a whole line is waiting, after taking out any new request to hear more."""
        while self._has_line():
            first = self._unread.partition(b"\n")[0] if self._unread[:1] in b"hH \t" else b""
            wish = _WISHES.get(" ".join(first.decode(errors="replace").lower().split()))
            if not wish:
                return True
            self._wants.add(wish)
            self._take_line()
        return False
