"""Seats a group of bots in each rotation of a block."""

from collections.abc import Sequence
from math import factorial

from referee.cards import Hands
from referee.engine.records import Fixture

Group = tuple[int, ...]
"""The bots that share a table, numbered in the order of the tournament file."""


def rotations(
    block: int,
    bots: Sequence[str],
    secret: bytes,
    duplicate: bool,
    fixed: tuple[Hands, ...] = (),
    sides: Sequence[int] = (),
    copy_of: tuple[int, int] | None = None,
) -> list[Fixture]:
    """Return a block's matches. Each rotation moves every bot one side to the right.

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


def circular_order(group: Sequence[int], index: int) -> Group:
    """Return one of the ways to sit around a table. Successive indexes go through them all."""
    order, left = [group[0]], list(group[1:])
    index %= factorial(len(left))
    while left:
        index, pick = divmod(index, len(left))
        order.append(left.pop(pick))
    return tuple(order)
