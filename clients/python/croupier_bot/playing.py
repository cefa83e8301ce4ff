"""The ways to work through the referee's batches: in order, all together, or many at once."""

import threading
import traceback
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

from croupier.v1 import referee_pb2 as pb
from croupier_bot.answers import Choice
from croupier_bot.stream import Stream, mark
from croupier_bot.turn import Turn

GameOver: TypeAlias = Callable[[pb.GameEnd], None]


def in_order(stream: Stream, choose: Callable[[Turn], Choice], game_over: GameOver) -> None:
    welcome = stream.welcome
    for batch in stream.batches():
        written = batch.mark.encode()
        for end in batch.ends:
            mark(written)
            game_over(end)
        for message in batch.turns:
            if written:
                mark(written)
            turn = Turn(message, welcome)
            stream.reply(turn, choose(turn))
        mark(written)


def together(stream: Stream, choose_many: Callable[[list[Turn]], Sequence[Choice]]) -> None:
    for batch in stream.batches():
        if turns := [Turn(message, stream.welcome) for message in batch.turns]:
            if len(choices := choose_many(turns)) != len(turns):
                raise ValueError(f"it returned {len(choices)} choices for {len(turns)} turns")
            stream.put_off_sending()
            for turn, choice in zip(turns, choices, strict=True):
                stream.reply(turn, choice)


def on_threads(stream: Stream, choose: Callable[[Turn], Choice], game_over: GameOver) -> None:
    """Give each turn a thread. The referee keeps their number within the bot's concurrency."""

    def think(turn: Turn) -> None:
        with _forfeiting_on_error(stream, turn):
            stream.reply_now(turn, choose(turn))

    for batch in stream.batches_alone():
        for end in batch.ends:
            game_over(end)
        for message in batch.turns:
            turn = Turn(message, stream.welcome)
            threading.Thread(target=think, args=[turn], daemon=True).start()


def as_tasks(
    stream: Stream, choose: Callable[[Turn], Awaitable[Choice]], game_over: GameOver
) -> None:
    """Give each turn an asyncio task."""
    import asyncio  # It is slow to import, and most bots do without it.

    tasks: set[asyncio.Task[None]] = set()
    batches = asyncio.Queue[pb.Batch | None]()

    def read(loop: asyncio.AbstractEventLoop) -> None:
        for batch in stream.batches_alone():
            loop.call_soon_threadsafe(batches.put_nowait, batch)
        loop.call_soon_threadsafe(batches.put_nowait, None)

    async def think(turn: Turn) -> None:
        with _forfeiting_on_error(stream, turn):
            stream.reply_now(turn, await choose(turn))

    async def play() -> None:
        threading.Thread(target=read, args=[asyncio.get_running_loop()], daemon=True).start()
        while (batch := await batches.get()) is not None:
            for end in batch.ends:
                game_over(end)
            for message in batch.turns:
                turn = Turn(message, stream.welcome)
                if stream.hello.concurrency > 1:
                    tasks.add(task := asyncio.create_task(think(turn)))
                    task.add_done_callback(tasks.discard)
                else:
                    await think(turn)

    asyncio.run(play())


@contextmanager
def _forfeiting_on_error(stream: Stream, turn: Turn) -> Iterator[None]:
    """Give up only this turn, since ending the process would lose the work on all the others."""
    try:
        yield
    except Exception as error:
        traceback.print_exc()
        stream.give_up(turn.message.id, f"it raised {error!r}")
