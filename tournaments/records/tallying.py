"""Tallies the games in a store."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tournaments.model.setup import Setup
from tournaments.model.sizes import groups_in_a_round, parts_of_a_block
from tournaments.ratings.arrays import Floats, Ints, total
from tournaments.ratings.rows import Standing
from tournaments.ratings.score_totals import ScoreTotals
from tournaments.ratings.standings import Ratings
from tournaments.ratings.tally import Tally
from tournaments.store.database import damaged
from tournaments.store.reader import Store
from tournaments.store.unplayed import stages_so_far


@dataclass(frozen=True)
class _Results:
    """Some games, with a row for each. From `bots` on, there is a column for each seat."""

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

    def rows(self, which: slice | Ints) -> "_Results":
        return _Results(*(column[which] for column in vars(self).values()))

    def then(self, more: "_Results") -> "_Results":
        columns = zip(vars(self).values(), vars(more).values(), strict=True)
        return _Results(*map(np.concatenate, columns))


def _read(store: Store, blocks: Sequence[int] | None) -> Iterator[_Results]:
    """Yield the games that count, some thousands at a time."""
    setup, field, struck = store.setup, len(store.names()), store.struck_bots()
    seats, figures = setup.seats, bool(setup.ranking.unit) + setup.ranking.luck
    for chunk in store.results(blocks):
        try:
            numbers = np.fromstring(" ".join(chunk), float if figures else np.int64, sep=" ")
            table = numbers.reshape(len(chunk), 3 + (5 + figures) * seats)
            counts = table[:, : 3 + 5 * seats].astype(np.int64, copy=False)
            scores, luck = np.split(table[:, 3 + 5 * seats :].astype(float), [seats], axis=1)
            by_seat = np.split(counts[:, 3:], 5, axis=1)
            games = _Results(*counts[:, :3].T, *by_seat, scores, luck)  # type: ignore[call-arg]
            if games.bots.min() < 0 or games.bots.max() >= field or not np.isfinite(table).all():
                raise ValueError("it names a bot that is not there, or a score that is no number")
        except (ValueError, TypeError) as error:
            raise damaged(store.path, f"a game's result cannot be read: {error}") from None
        counts_for_nothing = np.isin(games.bots, struck).any(axis=1)
        yield games.rows(np.flatnonzero(~counts_for_nothing)) if struck else games


def _whole_matches(batches: Iterable[_Results], setup: Setup) -> Iterator[_Results]:
    """Add each finished match up into one row, placed as a `Scoreboard` would place it."""
    unfinished = None
    for batch in batches:
        games = unfinished.then(batch) if unfinished else batch
        ends = np.flatnonzero(games.is_last)
        starts = np.flatnonzero(games.number == 1)
        unfinished = games.rows(slice(starts[-1], None)) if len(starts) else None
        if len(ends) and ends[-1] == len(games.number) - 1:
            unfinished = None
        ends = ends[np.isin(ends + 1 - games.number[ends], starts)]  # No game is missing.
        whole = np.searchsorted(starts, ends, "right") - 1
        if not len(ends):
            continue
        sums = {
            name: np.add.reduceat(getattr(games, name), starts)[whole]
            for name in ("places", "faulted", "turns", "thinking", "scores", "luck")
        }
        merits = sums["scores"].round(9) if setup.ranking.unit else -sums["places"]
        better = merits[:, None, setup.first_seats] > merits[:, :, None]
        yield replace(games.rows(ends), **sums | {"places": 1 + better.sum(axis=2)})


def _deals_of(unit: Ints, setup: Setup) -> Ints:
    """Give one number to the units that had the same deals, as a round does from a deals file."""
    if not setup.format.deals:
        return unit
    parts = parts_of_a_block(setup) or 1
    block, part = np.divmod(unit, parts)
    return np.asarray((block - 1) // groups_in_a_round(setup) * parts + part)


def tally_store(
    store: Store, tally: Tally | None = None, blocks: Sequence[int] | None = None
) -> Tally:
    """Return a new tally, or add more blocks to an earlier one."""
    setup, field = store.setup, len(store.names())
    by_matches, sides = setup.ranking.rank_by == "matches", setup.first_seats
    tally = tally or Tally(field, setup.ranking.rank_by == "scores", by_matches)
    tally.grow(field)
    tally.is_adaptive = bool(setup.format.stages) or any(run["staged"] for run in store.facts.runs)
    batches = _read(store, blocks)
    for each in _whole_matches(batches, setup) if by_matches else batches:
        if not len(each.unit):
            continue
        bots, scores = each.bots[:, sides], None
        if by_matches:
            tally.games_in_matches += total(bots, each.number.repeat(len(sides)), field)
        elif setup.ranking.luck:
            scores = each.scores - each.luck
            tally.raw_scores.add(each.unit, bots, each.scores[:, sides])
        elif setup.ranking.unit:
            scores = each.scores
        by_side = None if scores is None else scores[:, sides]
        tally.add(each.unit, bots, each.places[:, sides], by_side)
        tally.add_seats(_deals_of(each.unit, setup), each.places, scores, setup.group_size)
        tally.faults += total(each.bots, each.faulted, field)
        tally.turns += total(each.bots, each.turns, field)
        tally.thinking += total(each.bots, each.thinking, field) / 1e6
    return tally


def standings_of(
    store: Store, ratings: Ratings, anchor: tuple[int, float] | None = None
) -> list[Standing]:
    """Return the standings, best first, without anyone who is disqualified."""
    names = store.names()
    struck = {names[bot] for bot in store.struck_bots()}
    rows = [row for row in ratings.standings(list(names.values()), anchor) if row.bot not in struck]
    if store.setup.format.stages:
        rows = _in_finishing_order(store, ratings, rows)
    return _with_illegal_answers_and_costs(store, rows)


def _in_finishing_order(store: Store, ratings: Ratings, rows: list[Standing]) -> list[Standing]:
    """Until it is over, the bots of the stage in progress are in the order of their ratings."""
    stages = stages_so_far(store)
    reached, latest = stages.stage_reached, max(stages.stage_reached.values())

    def place(row: Standing) -> int:
        return stages.order.index(row.bot) if stages.is_over or reached[row.bot] < latest else -1

    ordered = ratings.compared(sorted(rows, key=place), list(store.names().values()))
    return [replace(row, stage=reached[row.bot]) for row in ordered]


def _with_illegal_answers_and_costs(store: Store, rows: list[Standing]) -> list[Standing]:
    setup, names = store.setup, store.names()
    models = {names[bot]: figures for bot, figures in store.replies.by_bot().items()}
    if not (models or setup.retries or setup.on_illegal == "passive"):
        return rows
    retried, mended = store.retried(), store.mended()
    forfeits = (bot for bot, _, _, f in store.faults() if f.kind == "illegal" and not f.from_bench)
    illegal = retried + mended + Counter(forfeits)
    for index, row in enumerate(rows):
        rows[index] = row = replace(row, retried=retried[row.bot], mended=mended[row.bot])
        if row.bot in models:
            calls, cut_off, tokens, dollars = models[row.bot]
            rate = round(illegal[row.bot] / max(calls, 1), 4)
            rows[index] = replace(
                row,
                calls=calls,
                illegal_rate=rate,
                cut_off=cut_off,
                tokens=tokens,
                dollars=round(dollars, 9),
            )
    return rows


def score_totals_in(store: Store) -> ScoreTotals | None:
    """Return the totals of what ranks the bots: their scores, or else minus their places."""
    tally = Tally(len(store.names()), by_scores=True)
    tally.places_as_scores = store.setup.ranking.rank_by != "scores"
    scores = tally_store(store, tally).scores
    return next(iter(scores.totals() if scores else ()), None)
