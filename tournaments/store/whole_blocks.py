"""Reads the results of a store's whole blocks, which are the only games that count.

A block that is half played has given one bot the better cards, and not yet given them to the other.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tournaments.ratings.tally import Floats, Ints
from tournaments.store.database import damaged
from tournaments.store.reader import Store


@dataclass(frozen=True)
class Results:
    """Some games in order, with a row for each. From `bots` on, there is a column for each seat."""

    block: Ints
    unit: Ints
    """The block, or whatever else the intervals treat as one observation."""
    number: Ints
    """The game's number in its match."""
    is_last: Ints
    bots: Ints
    places: Ints
    faulted: Ints
    turns: Ints
    thinking: Ints
    scores: Floats
    """It has no columns if scores are not kept. Nor has `luck`."""
    luck: Floats

    def rows(self, which: Any) -> "Results":
        return Results(*(column[which] for column in vars(self).values()))

    def then(self, more: "Results") -> "Results":
        columns = zip(vars(self).values(), vars(more).values(), strict=True)
        return Results(*map(np.concatenate, columns))


def whole_blocks(store: Store, blocks: Sequence[int] | None = None) -> Iterator[Results]:
    """Yield the whole blocks, or those among `blocks`, some thousands of games at a time."""
    batches = (_parsed(store, lines) for lines in store.results(blocks))
    return only_whole(batches, store.setup.group_size)


def only_whole(batches: Iterable[Results], rotations: int) -> Iterator[Results]:
    """Keep each block in which every rotation's match has ended, and lacks no game."""
    carried = None
    for batch in batches:
        games = carried.then(batch) if carried else batch
        starts = np.flatnonzero(np.diff(games.block, prepend=-1))
        sizes = np.diff(starts, append=len(games.block))
        ended = np.add.reduceat(games.is_last, starts)
        expected = np.add.reduceat(games.is_last * games.number, starts)
        is_whole = (ended == rotations) & (expected == sizes)
        carried = None if is_whole[-1] else games.rows(slice(starts[-1], None))
        if is_whole.any():
            yield games if is_whole.all() else games.rows(is_whole.repeat(sizes))


def _parsed(store: Store, lines: list[str]) -> Results:
    setup = store.setup
    seats, figures = setup.seats, bool(setup.ranking.unit) + setup.ranking.luck
    try:
        numbers = np.fromstring(" ".join(lines), float if figures else np.int64, sep=" ")
        table = numbers.reshape(len(lines), 4 + (5 + figures) * seats)
        counts = table[:, : 4 + 5 * seats].astype(np.int64, copy=False)
        scores, luck = np.split(table[:, 4 + 5 * seats :].astype(float), [seats], axis=1)
        columns: list[Any] = [*counts[:, :4].T, *np.split(counts[:, 4:], 5, axis=1), scores, luck]
        games = Results(*columns)
        is_known = games.bots.min() >= 0 and games.bots.max() < len(store.stored_names())
        if not (is_known and np.isfinite(table).all()):
            raise ValueError("it names a bot that is not there, or a score that is no number")
    except (ValueError, TypeError) as error:
        raise damaged(store.path, f"a game's result cannot be read: {error}") from None
    return games
