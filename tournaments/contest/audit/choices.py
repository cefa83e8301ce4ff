"""Puts the same positions to every bot, and finds those that choose alike."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import trio

from referee.dispatch.settings import Capacity
from referee.engine.records import Fixture
from tournaments.contest.audit.leads import Lead
from tournaments.execution.capacity import process_budget
from tournaments.execution.sessions import BotSession, bot_session
from tournaments.house.bot import house
from tournaments.model.bots import Bot
from tournaments.records.replaying import Decision, Excerpt, decisions
from tournaments.store.reader import Store

POSITIONS = 300
AGREEMENT = 0.99
TELLING = 15
"""Shared choices that few others make, and no plain house bot."""
SECONDS = 60
_PLAIN = ("lowest", "shedder", "planner")
_AT_ONCE = 8


def _questions(store: Store) -> tuple[list[tuple[Excerpt, int]], list[Decision]]:
    """Return some games, each with the last move of one seat, and then all of that seat's turns."""
    questions, places, choices = [], list[Decision](), 0
    for index, match in enumerate(islice(Excerpt.every_match(store), 400)):
        game = replace(match, records=match.records[:1])
        if (
            choices < POSITIONS
            and not game.last.faults
            and store.stretch_of(game.last.block).revealed
        ):
            turns = list(decisions(game, [index % store.setup.seats]))
            if open_ones := sum(len(each.turn.moves) > 1 for each in turns):
                questions.append((game, turns[-1].number - 1))
                places += turns
                choices += open_ones
    return questions, places


async def _answers(
    session: BotSession, bot: str, questions: Sequence[tuple[Fixture, int]]
) -> list[list[str]]:
    found: list[list[str]] = [[] for _ in questions]

    async def ask_one(number: int) -> None:
        fixture, move = questions[number]
        found[number] = list((await session.ask(bot, fixture, move)).moves)

    with trio.move_on_after(SECONDS):
        async with trio.open_nursery() as nursery:
            for number in range(len(questions)):
                nursery.start_soon(ask_one, number)
    return found


async def compare(store: Store, bots: Sequence[Bot], jobs: int) -> tuple[list[Lead], str]:
    games, places = _questions(store)
    if len(bots) < 2 or not games:
        return [], "there are no positions with a choice, or no two bots, to compare."
    questions = [(game.as_fixture(), move) for game, move in games]
    sizes = [game.last.movers[: move + 1].count(game.last.movers[move]) for game, move in games]
    everyone = [*bots, *(house(f"\t{name}", name) for name in _PLAIN)]
    sheets, limiter = dict[str, list[str]](), trio.CapacityLimiter(_AT_ONCE)

    async def examine(session: BotSession, name: str) -> None:
        async with limiter:
            answers = zip(await _answers(session, name, questions), sizes, strict=True)
            sheets[name] = [a for its, size in answers for a in (*its, *[""] * size)[:size]]
            await session.stop(name)

    setup, capacity = (
        replace(store.setup, games=1).with_clocks(time_bank=0),
        Capacity(jobs, process_budget()),
    )
    setup = setup.with_clocks(move_time=setup.clocks.move_time or 5)
    async with (
        bot_session(setup, everyone, capacity) as session,
        trio.open_nursery() as nursery,
    ):
        for bot in everyone:
            nursery.start_soon(examine, session, bot.name)
    names = [bot.name for bot in bots]
    ends = [[each.turn.moves[end].text for each in places] for end in (0, -1)]
    where = [f"{each.record.match} 1 {each.number}" for each in places]
    leads = _alike(names, [*(sheets[bot.name] for bot in everyone), *ends], where)
    return leads, f"{len(names):,} bots were each asked the same {len(places):,} turns."


def _alike(
    names: Sequence[str], sheets: Sequence[Sequence[str]], places: Sequence[str]
) -> list[Lead]:
    """Return the pairs of bots that answered alike.

    The sheets of plain ways to play come last: the house's, the first move and the last.
    """
    codes = {"": 0}
    table = np.array([[codes.setdefault(a, len(codes)) for a in sheet] for sheet in sheets])
    own, plain = table[: len(names)], table[len(names) :]
    popular = [Counter(column.tolist()) for column in own.T]
    disputed = np.array([len(set(column.tolist()) - {0}) > 1 for column in table.T])
    leads = []
    for one, sheet in enumerate(own):
        few = np.array([popular[n][a] for n, a in enumerate(sheet.tolist())]) <= max(
            2, len(names) // 3
        )
        telling = few & (sheet != plain).all(axis=0)
        both = (own > 0) & (sheet > 0) & disputed
        same = (own == sheet) & both
        close = (same.sum(axis=1) >= AGREEMENT * both.sum(axis=1)) & (
            (same & telling).sum(axis=1) >= TELLING
        )
        for other in (int(each) for each in np.flatnonzero(close) if each > one):
            rare = np.flatnonzero(same[other] & telling)
            evidence = (
                f"They chose alike in {same[other].sum()} of the {both[other].sum()} positions on "
                f"which bots differ. In {len(rare)} of them few others and no plain house bot "
                f"chose so, as at match, game and move {places[rare[0]]}, where both chose "
                f"{sheets[one][rare[0]]}."
            )
            leads.append(Lead("choices", (names[one], names[other]), evidence))
    return leads
