"""Tallies the games in a store."""

from collections.abc import Sequence

import numpy as np

from tournaments.results.ratings.arrays import total
from tournaments.results.ratings.rows import Standing
from tournaments.results.ratings.sittings import Sittings
from tournaments.results.ratings.standings import Ratings
from tournaments.results.ratings.tally import Tally
from tournaments.store.database import damaged
from tournaments.store.reader import Store


def tally_store(
    store: Store, tally: Tally | None = None, blocks: Sequence[int] | None = None
) -> Tally:
    """A new tally, or more blocks added to an earlier one."""
    setup, field = store.setup, len(store.names())
    seats, figures = setup.seats, bool(setup.unit) + setup.luck
    tally = tally or Tally(field, seats, setup.rank_by == "scores")
    tally.grow(field)
    one_each = [setup.side_of.index(side) for side in range(setup.group_size)]
    struck = store.struck_bots()
    for chunk in store.results(blocks):
        try:
            numbers = np.fromstring(" ".join(chunk), float if figures else np.int64, sep=" ")
            table = numbers.reshape(len(chunk), 1 + (5 + figures) * seats)
            if struck:
                table = table[~np.isin(table[:, 1 : 1 + seats], struck).any(axis=1)]
                if not len(table):
                    continue
            counts = table[:, : 1 + 5 * seats].astype(np.int64, copy=False)
            bots, places, faulted, turns, thinking = np.split(counts[:, 1:], 5, axis=1)
            if bots.min() < 0 or bots.max() >= field or not np.isfinite(table).all():
                raise ValueError("it names a bot that is not there, or a score that is no number")
        except (ValueError, TypeError) as error:
            raise damaged(store.path, f"a game's result cannot be read: {error}") from None
        block, raw, luck = (
            counts[:, 0],
            *np.split(table[:, 1 + 5 * seats :].astype(float), [seats], 1),
        )
        scores = raw - luck if setup.luck else raw if setup.unit else None
        if setup.luck:
            tally.raw_scores.add(block, bots[:, one_each], raw[:, one_each])
        by_side = None if scores is None else scores[:, one_each]
        tally.add(block, bots[:, one_each], places[:, one_each], by_side)
        tally.add_seats(block, places, scores, setup.group_size)
        tally.faults += total(bots, faulted, field)
        tally.turns += total(bots, turns, field)
        tally.thinking += total(bots, thinking, field) / 1e6
    return tally


def standings_of(
    store: Store, ratings: Ratings, anchor: tuple[int, float] | None = None
) -> list[Standing]:
    """Best first, without anyone who is disqualified."""
    names = store.names()
    struck = {names[bot] for bot in store.struck_bots()}
    return [row for row in ratings.standings(list(names.values()), anchor) if row.bot not in struck]


def sittings_in(store: Store) -> Sittings | None:
    """Of what ranks the bots: their scores, or else minus their places."""
    tally = Tally(len(store.names()), store.setup.seats, by_scores=True)
    tally.places_as_scores = store.setup.rank_by != "scores"
    scores = tally_store(store, tally).scores
    return next(iter(scores.sittings() if scores else ()), None)
