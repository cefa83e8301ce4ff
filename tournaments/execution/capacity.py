"""How many bots' processes, and how many tables, one referee keeps at once."""

from dataclasses import replace

from referee.dispatch.settings import Capacity
from tournaments.model.setup import MB, Setup
from tournaments.platform.resources import memory, memory_of_descendants

GUESS = 128 * MB
"""The memory that a process is taken to need until it has been measured."""
MOST_PROCESSES = 640
_TABLES_FOR_A_PROCESS = 100
"""With fewer, a message carries too few turns to pay for its trip."""


def process_budget() -> int:
    """Return how many processes may be alive before anything is known of their size."""
    return max(20, min(memory()[0] // GUESS, 160))


def in_a_rotation(setup: Setup) -> int:
    """Return the processes that must be alive together, so that none is started again for each
    match.
    """
    return (
        min(len(setup.bots), setup.format.pool or len(setup.bots)) * setup.seats // setup.group_size
    )


def room_for_more(alive: int) -> int:
    """Return how many more processes fit, judging by the size of those that are alive.

    A quarter of the memory is left for bots that grow.
    """
    used = memory_of_descendants()
    total, free = memory()
    return max(0, (free - total // 4) * alive // used) if used else MOST_PROCESSES


def widened(capacity: Capacity, setup: Setup, more: int) -> Capacity:
    """Return a capacity that suits a large field, given room for `more` processes."""
    wanted = min(in_a_rotation(setup), MOST_PROCESSES)
    processes = max(capacity.processes, min(capacity.processes + more, wanted))
    tables = _TABLES_FOR_A_PROCESS * min(processes, wanted)
    is_large = tables > Capacity.tables
    return replace(capacity, processes=processes, tables=tables if is_large else capacity.tables)
