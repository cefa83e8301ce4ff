"""Turns groups into numbered blocks and matches."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice

from referee.cards import Hands
from referee.records import Fixture
from tournaments.model.schedule.groups import circular_order, deals_in_a_round, rounds
from tournaments.model.schedule.pools import SEASON, pool_cuts
from tournaments.model.setup import Setup
from tournaments.model.stretches import Stretch, stretch_of


def rotations(
    block: int,
    bots: Sequence[str],
    secret: bytes,
    duplicate: bool,
    fixed: tuple[Hands, ...] = (),
    sides: Sequence[int] = (),
    copy_of: tuple[int, int] | None = None,
) -> list[Fixture]:
    """A block's matches. Each rotation moves every bot one side to the right.

    `copy_of` is the first block with these deals, and which copy this is. A copy's rotations count
    on from those before it, so that they get other processes.
    """
    first, copy = copy_of or (block, 0)
    return [
        Fixture(
            match=(block - 1) * len(bots) + turn + 1,
            block=block,
            rotation=copy * len(bots) + turn,
            bots=tuple(bots[(side + turn) % len(bots)] for side in sides or range(len(bots))),
            deal=str(first) if duplicate else f"{first}.{turn}",
            secret=secret,
            fixed=fixed,
        )
        for turn in range(len(bots))
    ]


def blocks(setup: Setup, stretches: Sequence[Stretch]) -> Iterator[list[Fixture]]:
    """Every block of the tournament, in order."""
    numbers, distinct = count(1), deals_in_a_round(setup)
    cuts = pool_cuts(len(setup.bots), setup.group_size, setup.pool) if setup.pool else []
    for index, groups in enumerate(islice(rounds(setup), setup.rounds)):
        fixed = setup.deals[index * setup.games : (index + 1) * setup.games]
        for position, group in enumerate(groups):
            block = next(numbers)
            copy, place = divmod(position, distinct)
            names = [setup.bots[bot] for bot in circular_order(group, index + place)]
            secret = stretch_of(stretches, block).secret
            first = (block - copy * distinct, copy)
            made = rotations(block, names, secret, setup.duplicate, fixed, setup.sides, first)
            company = index // SEASON * len(cuts) + bisect(cuts, position) if cuts else 0
            yield [replace(each, company=company) for each in made] if cuts else made
