"""The order in which fixtures are played. It changes no game."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from referee.records import Fixture
from tournaments.model.setup import Setup

SHIFT_SECONDS = 30


class Stage(NamedTuple):
    """Matches that may be in play together, in blocks. No process lives on into the next stage."""

    blocks: Iterable[Sequence[Fixture]]
    size: int
    """How many blocks, roughly."""


def keeps_rotations_apart(setup: Setup) -> bool:
    """Two processes that are alive together can signal, even from one sandbox to another.

    So where bots are confined and deals are secret, every process that has met a deal, or could
    have been told of it, is ended before that deal's next rotation begins.
    """
    repeated = setup.common_deals or (setup.duplicate and setup.group_size > 1)
    return setup.sandbox and repeated and not setup.deals


def stages(
    setup: Setup, unplayed: Iterable[Sequence[Fixture]], count: int, shifts: range
) -> Iterator[Stage]:
    if not keeps_rotations_apart(setup):
        yield Stage(unplayed, count)
        return
    for shift in _shifts(unplayed, shifts, SHIFT_SECONDS * setup.group_size):
        for _, fixtures in groupby(shift, key=lambda fixture: fixture.rotation):
            alone = [[fixture] for fixture in fixtures]
            yield Stage(alone, len(alone))


def playing_order(unplayed: Iterable[Sequence[Fixture]], shifts: range) -> Iterator[Fixture]:
    for shift in _shifts(unplayed, shifts, SHIFT_SECONDS):
        yield from shift


def _shifts(
    unplayed: Iterable[Sequence[Fixture]], sizes: range, seconds: float
) -> Iterator[list[Fixture]]:
    """Some blocks at a time, sorted by rotation.

    A long shift puts many tables before few processes, which fills their messages. A short one
    keeps every rotation's process at work, which suits slow bots. So its length follows the pace,
    within `sizes`.
    """
    remaining, size = iter(unplayed), sizes[0]
    while taken := [fixture for block in islice(remaining, size) for fixture in block]:
        began = time.monotonic()
        yield sorted(
            taken, key=lambda fixture: (fixture.rotation, fixture.company, sorted(fixture.bots))
        )
        affordable = int(size * seconds / max(time.monotonic() - began, 1e-3))
        size = max(sizes[0], min(affordable, 32 * size, sizes[-1]))
