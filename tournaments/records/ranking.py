"""Ranks the bots of a store, by its whole blocks."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from tournaments.model.setup import Setup
from tournaments.model.sizes import BlockNumbers, parts_of_a_block
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.rows import Standing
from tournaments.ratings.tally import Floats, Ints, Scores, Tally, total
from tournaments.store.naming import ShownStore
from tournaments.store.reader import Store
from tournaments.store.unplayed import stages_so_far
from tournaments.store.whole_blocks import Results, whole_blocks


def ranking_of(store: ShownStore, anchor: tuple[str, float] | None = None) -> Ranking:
    """Return the ranking, without anyone who is disqualified, under the names that are shown."""
    stored, struck = store.stored, store.struck_bots()
    if anchor and anchor[0] in store.ids():
        anchor = stored.names()[store.ids()[anchor[0]]], anchor[1]
    ranking = rank_tally(stored, tally_store(stored, struck=struck), struck, anchor)
    return ranking.shown(store.naming.shown)


def rank_tally(
    store: Store,
    tally: Tally,
    struck: Collection[int] = (),
    anchor: tuple[str, float] | None = None,
) -> Ranking:
    """Return the ranking of a store's tally, with what else the store knows of each bot."""
    ranking = Ranking.of(tally, list(store.names().values()), anchor)
    rows = _with_costs(store, [row for row in ranking.rows if ranking.ids[row.bot] not in struck])
    if not store.setup.format.stages:
        return ranking.with_rows(rows)
    stages = stages_so_far(store, store.facts.paused_after or None)
    rows = [replace(row, stage=stages.stage_reached[row.bot]) for row in rows]
    return ranking.with_rows(rows).with_finish(stages.places, stages.ties)


def counted_games(
    store: Store, blocks: Sequence[int] | None = None, struck: Collection[int] = ()
) -> Iterator[Results]:
    """Yield the whole blocks in which no disqualified bot played."""
    for games in whole_blocks(store, blocks):
        if (counts := ~np.isin(games.bots, list(struck)).any(axis=1)).any():
            yield games if counts.all() else games.rows(counts)


def tally_store(
    store: Store,
    tally: Tally | None = None,
    blocks: Sequence[int] | None = None,
    struck: Collection[int] = (),
) -> Tally:
    """Return a new tally, or add more blocks to an earlier one."""
    tally = tally or new_tally(store.setup)
    tally.grow(len(store.names()))
    tally.has_swiss |= any(run["has_swiss"] for run in store.facts.runs)
    for games in counted_games(store, blocks, struck):
        add_blocks(tally, games, store.setup)
    return tally


def new_tally(setup: Setup) -> Tally:
    tally = Tally(0, setup.ranking.rank_by == "scores", setup.ranking.rank_by == "matches")
    tally.has_swiss = setup.format.has_swiss
    return tally


def add_blocks(tally: Tally, games: Results, setup: Setup) -> None:
    sides = setup.first_seats
    scores: Floats | None = None
    games = as_matches(games, setup) if tally.by_matches else games
    bots = games.bots[:, sides]
    if tally.by_matches:
        tally.games_in_matches += total(bots, games.number.repeat(len(sides)), tally.bots)
    elif setup.ranking.luck:
        scores = games.scores - games.luck
        tally.raw_scores.append(Scores.of(games.unit, bots, games.scores[:, sides]))
    elif setup.ranking.unit:
        scores = games.scores
    by_side = None if scores is None else scores[:, sides]
    tally.add(games.unit, bots, games.places[:, sides], by_side)
    tally.add_seats(_deals_of(games.unit, setup), games.places, scores, setup.group_size)
    tally.faults += total(games.bots, games.faulted, tally.bots)
    tally.turns += total(games.bots, games.turns, tally.bots)
    tally.thinking += total(games.bots, games.thinking, tally.bots) / 1e6


def as_matches(games: Results, setup: Setup) -> Results:
    """Add each match up into one row, placed as a `Scoreboard` would place it."""
    starts, names = np.flatnonzero(games.number == 1), ("places", "faulted", "turns", "thinking")
    sums = {name: np.add.reduceat(getattr(games, name), starts) for name in (*names, "scores")}
    merits = sums["scores"].round(9) if setup.ranking.unit else -sums["places"]
    better = merits[:, None, setup.first_seats] > merits[:, :, None]
    return replace(games.rows(games.is_last > 0), **sums | {"places": 1 + better.sum(axis=2)})


def _deals_of(unit: Ints, setup: Setup) -> Ints:
    """Give one number to the units that had the same deals, as a round does from a deals file."""
    if not setup.format.deals:
        return unit
    parts = parts_of_a_block(setup) or 1
    block, part = np.divmod(unit, parts)
    rounds = np.vectorize(BlockNumbers(setup).round_of)(block)
    return np.asarray(rounds * parts + part)


def _with_costs(store: Store, rows: list[Standing]) -> list[Standing]:
    """Add each bot's illegal answers, and what a language model has used."""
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
