"""The two ceilings on a run: the rules with no wire, and the wire with no rules."""

import time
from collections.abc import Sequence
from itertools import count, cycle

import trio

from croupier.v1 import referee_pb2 as pb
from referee.deals import shuffled
from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.game import NOBODY, Move
from referee.games import registry
from referee.protocol import wire
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset
from referee.service.connection import Connection
from referee.service.referee import welcome
from referee.service.server import serve
from referee.service.transport import Transport
from tournaments.execution.executors.launcher import Launcher
from tournaments.model.bots import Bot
from tournaments.model.setup import Setup
from tournaments.platform.resources import processors

GAME = registry.load("thirteen")
RULESET = Ruleset.of(GAME, 4)
TURNS = 256
_DEALS = count()


def _lowest(moves: Sequence[Move]) -> Move:
    return moves[1] if len(moves) > 1 and not moves[0].cards else moves[0]


def rules_alone(seconds: float) -> float:
    """Every deal is fresh."""
    began, moves = time.monotonic(), 0
    while time.monotonic() - began < seconds:
        hands = GAME.deal(shuffled(b"bench", str(next(_DEALS))), 4)
        match = Match.dealt(RULESET, hands)
        while match.state.to_move != NOBODY:
            match.play(_lowest(match.state.moves()))
        moves += len(match.moves)
    return moves / (time.monotonic() - began)


def _recorded_batches() -> list[bytes]:
    turns: list[bytes] = []
    while len(turns) < 20 * TURNS:
        feed = Feed(match := Match(RULESET, Fixture.friendly("abcd", b"%d" % len(turns))))
        while match.state.to_move != NOBODY:
            turns.append(feed.turn(len(turns) + 1))
            match.play(_lowest(feed.encoder.offered))
    return [wire.batch(turns[start : start + TURNS]) for start in range(0, 20 * TURNS, TURNS)]


def wire_alone(bot: Bot, processes: int, seconds: float) -> tuple[float, float]:
    """Moves a second and start-up time, with real turns that were encoded beforehand."""
    batches, moves = cycle(_recorded_batches()), 0

    async def ask(connection: Transport, jobs: trio.Semaphore, until: float) -> None:
        nonlocal moves
        while time.monotonic() < until:
            async with jobs:
                connection.send(next(batches))
                heard: dict[int, int] = {}
                while len(heard) < TURNS:
                    request = pb.PlayRequest.FromString((await connection.receive())[0])
                    heard |= {answer.turn: answer.move for answer in request.answers.answers}
                moves += TURNS

    async def main() -> tuple[float, float]:
        setup = Setup(GAME.name, 4, 4, GAME.rules(), ())
        terms = setup.table_settings()
        offer, offered = trio.open_memory_channel[Connection](1)
        async with serve() as server, trio.open_nursery() as running:
            launch, connections = Launcher(running, setup, []), []
            launch.bots[bot.name] = bot
            started = time.monotonic()
            for _ in range(processes):
                token = server.expect(offer.send_nowait)
                variables = {"CROUPIER_ADDRESS": server.address, "CROUPIER_TOKEN": token}
                process = await launch(bot.name, variables)
                connections.append(process.transport or await offered.receive())
                await connections[-1].receive()
                connections[-1].send(welcome(terms))
            began, jobs = time.monotonic(), trio.Semaphore(processors())
            async with trio.open_nursery() as nursery:
                for connection in connections:
                    nursery.start_soon(ask, connection, jobs, began + seconds)
            rate = moves / (time.monotonic() - began)
            running.cancel_scope.cancel()
        return rate, (began - started) / processes

    return trio.run(main)
