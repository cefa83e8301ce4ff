"""Puts a recorded turn to a bot again."""

import secrets
import shlex
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from croupier.v1 import referee_pb2 as pb
from referee import wire
from referee.floor.conduct import Trouble
from referee.floor.terms import Capacity
from referee.records import Fixture, Output, Report
from referee.service.server import token_hash
from tournaments.model import text
from tournaments.model.bots import BotSpec
from tournaments.model.errors import Failure, InputError
from tournaments.model.output import last_lines
from tournaments.model.setup import Setup
from tournaments.processes import toolchains
from tournaments.results.replaying import Excerpt, steps
from tournaments.running import runner
from tournaments.running.venue import Venue, open_venue

Say: TypeAlias = Callable[[str], None]


def turn_at(excerpt: Excerpt, move: int) -> pb.Turn:
    """What the seat was sent for one move (from 1) of the excerpt's last game."""
    records, last = excerpt.records, excerpt.last
    if not 1 <= move <= len(last.moves):
        raise InputError(f"{last.name} has moves 1 to {len(last.moves)}, and no move {move}")
    table, seat, turn_id = excerpt.first_table(), last.movers[move - 1], 0
    for record in records:
        if record.number > 1:
            table.end_game()
            table.deal(record.hands)
        for index, _ in enumerate(steps(table, record), 1):
            wanted = record is last and index == move
            if wanted or (table.to_move == seat and seat not in table.forfeited):
                turn_id += 1
                batch = wire.batch([*table.ends(seat), table.turn(turn_id)])
            if wanted:
                break
    return pb.PlayResponse.FromString(batch).batch.turns[0]


def turn_text(turn: pb.Turn) -> str:
    piles = [f"{pile.name}: {' '.join(pile.cards)}" for pile in turn.piles if pile.cards]
    moves = [
        f"{m.text} {m.range.least} to {m.range.most}" if m.HasField("range") else m.text
        for m in turn.moves
    ]
    sizes = [pile.size for pile in turn.piles if pile.name == "hand"]
    table = [f"cards held: {' '.join(map(str, sizes))}"] * (len(set(sizes)) > 1)
    if counters := [c for c in turn.counters if c.value or c.name == "bid"]:
        table.append(
            ", ".join(f"{c.name}{f'[{c.owner}]' * (c.owner >= 0)} {c.value}" for c in counters)
        )
    return "\n".join(
        [*turn.text.strip("\n").splitlines(), *piles, *table, "moves: " + ", ".join(moves)]
    )


def rehearsal(bot: str, excerpt: Excerpt) -> Fixture:
    """The earlier turns of the match go first, so that a bot with memory remembers them."""
    fixture = Fixture.of(excerpt.records, excerpt.secret)
    return replace(fixture, bots=(bot,) * len(fixture.bots), done=tuple(excerpt.records))


async def wait_for_author(venue: Venue, bot: BotSpec, say: Say) -> None:
    """Tell the author how to start the bot, and wait until it has connected."""
    token = secrets.token_hex(16)
    venue.referee.open_door(bot.name, token_hash(token))
    folder = f"cd {shlex.quote(str(bot.folder))}\n" if bot.folder else ""
    argv = bot.argv()
    if argv[0] == "python3":
        argv[0] = toolchains.find_program("python3") or argv[0]
    given = {k: v for k, v in bot.variables().items() if k.startswith("CROUPIER_")}
    given |= {"PYTHONPATH": str(bot.packages)} if bot.packages else {}
    variables = " ".join(
        f"{k}={shlex.quote(v)}" for k, v in (venue.referee.variables(token) | given).items()
    )
    say("Waiting, with no clock. Start the bot elsewhere, under a debugger if you like:")
    say(text.indent(f"export {variables}\n{folder}{shlex.join(argv)}"))
    await venue.referee.wait_for(bot.name)
    say(f"{bot.name} has connected.")


async def ask(bot: BotSpec, setup: Setup, fixture: Fixture, move: int, wait: bool, say: Say) -> str:
    """The text of the move that it chooses."""
    (bot,) = await runner.build_all(setup, [bot], say)
    reports: list[Report] = []
    entered = BotSpec(bot.name) if wait else bot
    async with open_venue(setup, [entered], Capacity(1, 1), reports.append) as venue:
        if wait:
            await wait_for_author(venue, bot, say)
        outcome = await venue.referee.rehearse(fixture, move)
    if isinstance(outcome, Trouble):
        raise Failure(f"{bot.name} faults ({outcome.kind}): {outcome.detail}")
    if output := b"".join(each.data for each in reports if isinstance(each, Output)):
        say(f"Its last output:\n{text.indent(last_lines(output, 20))}")
    return outcome
