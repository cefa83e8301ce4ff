"""Rounds in which every bot plays, and over which every pair meets about equally often.

Stored tournaments are verified against this schedule, so its output can never change. It uses
integers only, and hashes in place of a random generator.
"""

import hashlib
from collections.abc import Iterator
from functools import cache
from itertools import count, islice, pairwise

import numpy as np
from numpy.typing import NDArray

from tournaments.schedules.pools import SEASON, pool_cuts

Ints = NDArray[np.int64]

_PASSES = 3


def balanced_rounds(bots: int, seats: int) -> Iterator[list[tuple[int, ...]]]:
    met = np.zeros((bots, bots), np.int64)
    for number in count():
        lots = hashlib.shake_128(f"balanced/{number}".encode()).digest(4 * bots)
        order = np.argsort(np.frombuffer(lots, ">u4"), kind="stable")
        seated, spare = order[: bots - bots % seats], order[bots - bots % seats :]
        tables = [seated[table] for table in _split(met[np.ix_(seated, seated)], seats)]
        for table in tables:
            _meet(met, table)
        if len(spare):
            tables.append(_fill(met, spare, order, seats))
            _meet(met, tables[-1])
        yield [tuple(sorted(map(int, table))) for table in tables]


def pooled_rounds(bots: int, seats: int, pool: int) -> Iterator[list[tuple[int, ...]]]:
    """Yield the rounds of a balanced schedule with pools.

    Each season divides the bots afresh into pools, and only those in one pool meet.
    """
    cuts = [min(table * seats, bots) for table in pool_cuts(bots, seats, pool)]
    for season in count():
        lots = hashlib.shake_128(f"pools/{season}".encode()).digest(4 * bots)
        order = np.argsort(np.frombuffer(lots, ">u4"), kind="stable").tolist()
        for number in range(SEASON):
            # A last pool that cannot fill a table borrows from the one before.
            members = [order[min(start, end - seats) : end] for start, end in pairwise(cuts)]
            yield [
                tuple(sorted(its[index] for index in table))
                for its in members
                for table in _season(len(its), seats)[number]
            ]


@cache
def _season(bots: int, seats: int) -> list[list[tuple[int, ...]]]:
    return list(islice(balanced_rounds(bots, seats), SEASON))


def _meet(met: Ints, table: Ints) -> None:
    met[np.ix_(table, table)] += 1
    met[table, table] = 0


def _split(met: Ints, seats: int) -> list[Ints]:
    """Seat everyone, then swap two bots whenever that lowers the repeated meetings."""
    everyone = np.arange(len(met))
    table_of = everyone // seats
    repeats = met.reshape(len(met), -1, seats).sum(axis=2)  # Of each bot, with each table.
    for _ in range(_PASSES):
        for bot in everyone:
            mine = table_of[bot]
            before = repeats[bot, mine] + repeats[everyone, table_of]
            after = repeats[bot, table_of] + repeats[:, mine] - 2 * met[bot]
            gain = np.where(table_of == mine, 0, before - after)
            other = int(gain.argmax())
            if gain[other] > 0:
                theirs = table_of[other]
                repeats[:, mine] += met[other] - met[bot]
                repeats[:, theirs] += met[bot] - met[other]
                table_of[bot], table_of[other] = theirs, mine
    return list(np.argsort(table_of, kind="stable").reshape(-1, seats))


def _fill(met: Ints, spare: Ints, order: Ints, seats: int) -> Ints:
    """Make up the last table with the bots that its members have met least."""
    table = list(spare)
    while len(table) < seats:
        others = order[~np.isin(order, table)]
        played = met[others].sum(axis=1)
        table.append(others[np.lexsort((met[np.ix_(others, table)].sum(axis=1), played))[0]])
    return np.array(table)
