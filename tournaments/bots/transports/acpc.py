"""An unchanged ACPC 2.0 poker player, to which the referee is the dealer of one match."""

from collections.abc import Mapping, Sequence

import trio

from croupier.v1 import referee_pb2 as pb
from referee.dispatch.bot_status import Trouble
from referee.service.link import HUNG_UP
from tournaments.bots.transports.acpc_states import Hand
from tournaments.bots.transports.line_player import HungUp, LinePlayer
from tournaments.platform.listening import Listener

GAME = "holdem"
MOST_WARNINGS = 20
_LINES_AT_A_TIME = 100
"""After passing over so many lines, it rests, so that a flood costs the referee little."""


def objection(game: str, rules: Mapping[str, str]) -> str | None:
    if game != GAME:
        return f'protocol = "acpc" is for {GAME}, and not for {game}'
    if rules["ante"] != "0" or rules["stacks"]:
        return 'protocol = "acpc" cannot tell a player of antes, or of stacks by seat'
    return None


class AcpcPlayer(LinePlayer):
    helpers = 1

    def __init__(self, is_sandboxed: bool) -> None:
        super().__init__(is_sandboxed)
        self._listener = Listener(is_sandboxed)
        self.stdin = self._listener.stdin
        self._hand: Hand | None = None
        self._unsent: list[str] = []
        self._table, self._warnings, self._lines_read = "", 0, 0

    def command(self, argv: Sequence[str]) -> list[str]:
        return self._listener.command(argv)

    def close(self) -> None:
        self._listener.close()

    @staticmethod
    def reworded(trouble: Trouble, exit_code: int | None, start_time: float) -> Trouble:
        if trouble.kind == "connect":
            how = "of starting, to the HOST and PORT that end its command, with its VERSION"
            return Trouble("connect", f"{trouble.detail} {how}")
        return Trouble("crash", "it hung up") if trouble is HUNG_UP else trouble

    async def _start(self) -> pb.Hello:
        self._channel = await self._listener.accept()
        if not (version := await self._read()).startswith("VERSION:2."):
            raise HungUp(f"the player must first send VERSION:2.0.0, not {version[:80]!r}")
        return pb.Hello(client="acpc")

    async def _welcome(self, welcome: pb.Welcome) -> None:
        if problem := objection(welcome.game, welcome.rules):
            raise HungUp(problem)
        self._terms = welcome

    async def _tell(self, end: pb.GameEnd, is_followed: bool) -> None:
        self._hear(end)
        if is_followed or end.last:  # Otherwise these states can go with those of the next turn.
            await self._send()

    async def _ask(self, turn: pb.Turn) -> pb.Answer:
        hand = self._hear(turn)
        state, line = f"{self._unsent[-1]}:" if hand.fits else f"{hand.state()}:", ""
        await self._send()
        self._lines_read = 0
        while hand.fits and not f"{(line := await self._read())}:".startswith(state):
            self._warn(f"ignoring {line[:200]!r}, which is no reply to {state!r}")
        move, amount, mended = hand.reply(line[len(state) :], turn)
        if mended:
            self._warn(f"in {state} {mended}")
        return pb.Answer(turn=turn.id, move=move, amount=amount, mended=bool(mended))

    async def _finish(self) -> None:
        await self._listener.hang_up()

    def _hear(self, news: pb.Turn | pb.GameEnd) -> Hand:
        if self._table not in ("", news.table):
            raise HungUp("an ACPC player plays one match, so it must be started by a referee")
        if not self._hand or self._hand.number != news.number:
            self._hand, self._table = Hand(self._terms, news.seat, news.number), news.table
        self._unsent += self._hand.hear(news.events[:])
        if self._hand.fits:
            self._unsent.append(self._hand.state())
        return self._hand

    async def _send(self) -> None:
        states, self._unsent = self._unsent, []
        await self._channel.write("\r\n".join([*states, ""]).encode())

    async def _read(self) -> str:
        """Return the next line that is not a comment."""
        while True:
            self._read_now()
            while not self._has_line():
                if not await self._read_more():
                    raise HungUp("the player closed its connection")
            self._lines_read += 1
            if self._lines_read % _LINES_AT_A_TIME == 0:
                await trio.sleep(0.01)
            if (line := self._take_line()) and line[0] not in "#;":
                return line

    def _warn(self, warning: str) -> None:
        self._warnings += 1
        if self._warnings <= MOST_WARNINGS:
            self._program.add_to_log(f"croupier: {warning}")
