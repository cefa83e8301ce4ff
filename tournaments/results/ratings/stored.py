"""Tallies the games in a store."""

from collections.abc import Sequence

import numpy as np

from tournaments.results.ratings.tally import Tally, total
from tournaments.store.database import damaged
from tournaments.store.reader import Store


def tally_store(
    store: Store, tally: Tally | None = None, blocks: Sequence[int] | None = None
) -> Tally:
    """A new tally, or more blocks added to an earlier one."""
    seats, field = store.setup.seats, len(store.names())
    tally = tally or Tally(field, seats)
    tally.grow(field)
    for chunk in store.results(blocks):
        try:
            numbers = np.fromstring(" ".join(chunk), np.int64, sep=" ")
            table = numbers.reshape(len(chunk), 1 + 5 * seats)
            bots, places, faulted, turns, thinking = np.split(table[:, 1:], 5, axis=1)
            if bots.min() < 0 or bots.max() >= field:
                raise ValueError("it names a bot that is not there")
        except (ValueError, TypeError) as error:
            raise damaged(store.path, f"a game's result cannot be read: {error}") from None
        tally.add(table[:, 0], bots, places)
        tally.faults += total(bots, faulted, field)
        tally.turns += total(bots, turns, field)
        tally.thinking += total(bots, thinking, field) / 1e6
    return tally
