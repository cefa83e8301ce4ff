"""Asks a house bot for moves without starting a process. It is shown the same bytes."""

import time
from collections.abc import Callable

import trio

from croupier.v1 import referee_pb2 as pb
from croupier_bot import Bot, Turn
from croupier_bot.stream import fill_answer, is_urgent
from referee.dispatch.answers import chosen_mix, chosen_move
from referee.game import Move, find
from referee.protocol.feed import Feed
from referee.service.transport import MemoryTransport
from tournaments.house.registry import Strategy, house_bot, strategy

_SECONDS_AT_A_TIME = 0.01
"""After so long, a house bot sends the answers that it has, and lets other tasks run."""


async def play_in_process(name: str, stream: MemoryTransport) -> None:
    """Play as one of the quick house bots, which keep no memory."""
    hello = pb.Hello(client="house", stateless=True, skips_ends=True)
    choose, welcome = strategy(name), await stream.join(hello)
    async for batch in stream:
        request, due = pb.PlayRequest(), time.monotonic() + _SECONDS_AT_A_TIME
        for left, message in zip(range(len(batch.turns), 0, -1), batch.turns, strict=True):
            _answer(choose, Turn(message, welcome), request.answers.answers.add())
            if left == 1 or is_urgent(request.answers.answers[-1]) or time.monotonic() > due:
                stream.say(request)
                await trio.lowlevel.checkpoint()
                request, due = pb.PlayRequest(), time.monotonic() + _SECONDS_AT_A_TIME


def _answer(choose: Strategy, turn: Turn, answer: pb.Answer) -> None:
    try:
        fill_answer(answer, turn, choose(turn))
    except Exception as error:  # Like any other bot, it loses only its own game by that.
        answer.turn, answer.problem = turn.message.id, f"it raised {error!r}"


class InProcessBot:
    """One house bot in one seat of one match."""

    def __init__(self, name: str, welcome: bytes, samples: int | None = None) -> None:
        bot = house_bot(name, samples)
        self._memory: Bot | None = None
        if isinstance(bot, type):
            self._memory = bot()
            self._choose: Callable[[Turn], object] = self._memory.choose
        else:
            self._choose = bot
        self._welcome = pb.PlayResponse.FromString(welcome).welcome

    def choose(self, feed: Feed) -> Move:
        batch = feed.decoded_batch()
        turn = Turn(batch.turns[0], self._welcome)
        if self._memory:
            for end in batch.ends:
                self._memory.game_over(end)
        fill_answer(answer := pb.Answer(), turn, self._choose(turn))
        offered = feed.encoder.offered
        if answer.mix:
            return find(offered, feed.match.draw(chosen_mix(answer, offered))) or offered[0]
        return offered[0] if answer.problem else chosen_move(answer, offered)
