"""Tries a bot out before it plays for anything: with a practice turn, or with trial games."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

import trio

from referee.dispatch.bot_status import Trouble
from referee.engine.match import Match
from referee.engine.records import Fixture, Notice, Record
from tournaments.execution.capacity import in_a_rotation, room_for_more, widened
from tournaments.execution.executors.local import LocalExecutor
from tournaments.execution.sessions import BotSession
from tournaments.house.bot import house
from tournaments.model.bots import Bot
from tournaments.model.errors import InputError
from tournaments.model.setup import Setup
from tournaments.model.sizes import total_blocks
from tournaments.schedules.fixed import isolates_rotations
from tournaments.schedules.schedule import BlockSet

_PROCESSES_MEASURED = 32


def practice_fixture(bot: str, seats: int) -> Fixture:
    return Fixture.friendly((bot,) * seats, b"practice")


async def practice_turn(executor: LocalExecutor, bot: str) -> Trouble | None:
    """Start the bot, ask it one turn, and return its fault if it has one."""
    fixture = practice_fixture(bot, executor.setup.seats)
    return (await BotSession(executor).ask(bot, fixture, 0)).fault


def trial_rival(name: str) -> Bot:
    """Return the house bot that fills the other seats in a trial game, under this name."""
    return house(name, "lowest")


def trial_seating(setup: Setup, bot: str, rival: str, seat: int = 0) -> tuple[str, ...]:
    """Give the bot one seat's side, and the rival every other."""
    own_side = setup.side_of[seat % setup.seats]
    return tuple(bot if side == own_side else rival for side in setup.side_of)


async def trial_games(executor: LocalExecutor, fixtures: Sequence[Fixture]) -> list[Record]:
    """Play until the first fault, since a bot that keeps crashing is slow to see through."""
    records: list[Record] = []

    def keep(record: Record) -> None:
        records.append(record)
        if record.faults:
            playing.cancel()

    with trio.CancelScope() as playing:
        await executor.play(BlockSet([fixtures], 1), keep)
    return records


async def try_out_field(executor: LocalExecutor, checked_bots: Container[str] = ()) -> None:
    """Give each bot a practice turn, and report those that fail it. They are not charged.

    If the field needs more processes than the budget allows, its first bots show how many more fit.
    The others are then not tried, since the first game would wait for them all to start.
    """
    setup, capacity = executor.setup, executor.capacity
    wanted, more = in_a_rotation(setup), 0
    names = [name for name, bot in executor.bots.items() if not (bot.is_guest or bot.is_paid)]
    if wanted > capacity.processes:
        measured = min(capacity.processes, _PROCESSES_MEASURED)
        await _practise_all(executor, names[:measured])
        names, more = [], room_for_more(measured) - (capacity.processes - measured)
    executor.resize(capacity := widened(capacity, setup, more))
    if wanted > capacity.processes and setup.format.kind.is_balanced:
        warning = (
            f"only {capacity.processes} of the {wanted} processes that this field needs fit "
            "here at once, so they will be started again and again. To avoid that, play it "
            f"with `pool = {max(capacity.processes // 2, 2 * setup.group_size)}`."
        )
        executor.on_news(Notice("Warning:", "room", warning))
    await _practise_all(executor, (name for name in names if name not in checked_bots))
    _supply_tables(executor)


def _supply_tables(executor: LocalExecutor) -> None:
    """Make the chunks large enough for bots that work on many turns at once, if the schedule is."""
    setup, limits = executor.setup, executor.chunk_limits
    at_once = {
        name: bot.turns_at_once or executor.referee.status[name].wishes.turns_at_once
        for name, bot in executor.bots.items()
    }
    if not (wanted := sum(turns for turns in at_once.values() if turns > 1)):
        return
    # The sandbox plays one rotation of a chunk at a time, and its last tables leave a bot idle.
    is_isolated = isolates_rotations(setup)
    least = max(limits.least, 16 * wanted if is_isolated else wanted)
    # A model's chunks do not grow, since a budget needs whole blocks soon.
    has_model = any(bot.is_paid for bot in executor.bots.values())
    executor.chunk_limits = replace(
        limits, least=least, most=least if has_model else max(least, limits.most)
    )
    name, tables = max(at_once, key=at_once.__getitem__), total_blocks(setup)
    tables *= 1 if is_isolated else setup.group_size
    are_stateless = all(each.wishes.stateless for each in executor.referee.status.values())
    if are_stateless and _has_independent_games(setup) and not setup.clocks.time_bank:
        tables *= setup.games
    if tables < at_once[name] and not setup.format.timed:
        advice = "Raise `rounds`" + (", and lower `games`" if setup.games > 1 else "")
        news = f"can work on {at_once[name]} turns at once, but this schedule has only"
        executor.on_news(Notice(name, "tables", f"{news} {tables} tables to open. {advice}."))


def _has_independent_games(setup: Setup) -> bool:
    return Match(setup.ruleset(), practice_fixture("", setup.seats)).has_independent_games()


async def _practise_all(executor: LocalExecutor, names: Iterable[str]) -> None:
    async def practise(name: str) -> None:
        if fault := await practice_turn(executor, name):
            if mistake := executor.bots[name].mistake_behind(fault.detail):
                raise InputError(f"{name} cannot start, and has forfeited nothing. {mistake}.")
            executor.on_news(Notice(name, "trial", f"failed its trial: {fault.detail}"))

    async with trio.open_nursery() as nursery:
        for name in names:
            nursery.start_soon(practise, name)
