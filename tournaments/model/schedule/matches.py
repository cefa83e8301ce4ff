"""Turns groups into numbered blocks and matches."""

from collections.abc import Iterator, Sequence
from itertools import count, islice

from referee.cards import Hands
from referee.records import Fixture
from tournaments.model.schedule.groups import circular_order, rounds
from tournaments.model.setup import Setup
from tournaments.model.stretches import Stretch, stretch_of


def rotations(
    block: int,
    bots: Sequence[str],
    secret: bytes,
    duplicate: bool,
    fixed: tuple[Hands, ...] = (),
    sides: Sequence[int] = (),
) -> list[Fixture]:
    """A block's matches. Each rotation moves every bot one side to the right."""
    return [
        Fixture(
            match=(block - 1) * len(bots) + turn + 1,
            block=block,
            rotation=turn,
            bots=tuple(bots[(side + turn) % len(bots)] for side in sides or range(len(bots))),
            deal=str(block) if duplicate else f"{block}.{turn}",
            secret=secret,
            fixed=fixed,
        )
        for turn in range(len(bots))
    ]


def blocks(setup: Setup, stretches: Sequence[Stretch]) -> Iterator[list[Fixture]]:
    """Every block of the tournament, in order."""
    numbers = count(1)
    for index, groups in enumerate(islice(rounds(setup), setup.rounds)):
        fixed = setup.deals[index * setup.games : (index + 1) * setup.games]
        for position, group in enumerate(groups):
            block = next(numbers)
            names = [setup.bots[bot] for bot in circular_order(group, index + position)]
            secret = stretch_of(stretches, block).secret
            yield rotations(block, names, secret, setup.duplicate, fixed, setup.sides)
