"""A tournament round by round: who met, how each table ended, and the standings after it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from tournaments.model.formats import COMBINED, Stage
from tournaments.model.setup import Setup
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.rows import Standing
from tournaments.ratings.tally import Tally
from tournaments.ratings.wording import Measure
from tournaments.records.brackets import DrawnTie, drawn_tie, points_in_words
from tournaments.records.ranking import add_blocks, as_matches, counted_games, new_tally
from tournaments.schedules.stages import Draw, StagedSchedule
from tournaments.store.naming import ShownStore
from tournaments.store.unplayed import positions_in, stages_so_far
from tournaments.store.whole_blocks import Results

MOST_IN_A_STAGE = 30
"""The rounds of a longer stage are told several at a time."""
MOST_TABLES = 500


@dataclass(frozen=True)
class Round:
    number: int
    """Its place among those that are told, from 1."""
    title: str
    stage: Stage
    blocks: Sequence[int]
    tables: Sequence[DrawnTie]
    first_matches: Sequence[int | None]
    """The first match at each table. A walkover has none."""
    tables_left_out: int
    seeds: Sequence[str]
    """They are given with the first round of a Swiss or a knock-out."""
    byes: Sequence[str]
    standings: Sequence[Standing]


def round_with(rounds: Sequence[Round], block: int) -> Round | None:
    return next((each for each in rounds if block in each.blocks), None)


def rounds_of(store: ShownStore) -> list[Round]:
    """Return the rounds of a tournament that is over, or has stopped after a round."""
    form = store.setup.format
    if not form.kind.ends or form.schedule == COMBINED:
        return []
    stages = stages_so_far(store.stored, store.facts.paused_after or None) if form.stages else None
    position_of = stages.position_of if stages else positions_in(store.stored)
    blocks = defaultdict[int, dict[int, list[int]]](lambda: defaultdict(list))
    for number, draw in stages.draws.items() if stages else ():
        blocks[draw.stage][number] = []  # A round of walkovers has none.
    for block in range(1, store.last_block() + 1):
        stage, number = position_of(block)
        blocks[stage][number].append(block)
    teller = _Teller(store, stages)
    for stage, by_round in sorted(blocks.items()):
        teller.tell_stage(stage, dict(sorted(by_round.items())))
    return teller.rounds


class _Tables:
    """Adds up the points of each group that has met."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.points: dict[tuple[int, ...], list[float]] = {}
        self.first_match: dict[tuple[int, ...], int] = {}

    def add(self, games: Results) -> None:
        setup, sides = self._setup, self._setup.first_seats
        games = as_matches(games, setup) if setup.ranking.rank_by == "matches" else games
        if setup.ranking.rank_by == "scores":
            points = (games.scores - games.luck if setup.ranking.luck else games.scores)[:, sides]
        else:  # Each rival below a bot is worth 1, and each that is level with it a half.
            places = games.places[:, sides]
            points = (
                np.sign(places[:, None] - places[:, :, None]).sum(axis=2) + len(sides) - 1
            ) / 2
        order = np.argsort(bots := games.bots[:, sides])
        bots, points = np.take_along_axis(bots, order, 1), np.take_along_axis(points, order, 1)
        groups, firsts, rows = np.unique(bots, axis=0, return_index=True, return_inverse=True)
        np.add.at(totals := np.zeros(groups.shape), rows.ravel(), points)
        for index in np.argsort(firsts):
            group, block = tuple(groups[index].tolist()), int(games.block[firsts[index]])
            self.points[group] = (totals[index] + self.points.get(group, 0)).round(6).tolist()
            self.first_match.setdefault(group, (block - 1) * setup.group_size + 1)


class _Teller:
    def __init__(self, store: ShownStore, stages: StagedSchedule | None) -> None:
        self._store, self._setup, self._stages = store, store.setup, stages
        self._names, self._struck = list(store.stored_names().values()), store.struck_bots()
        self._whole = self._new_tally()
        self.rounds: list[Round] = []

    def _new_tally(self) -> Tally:
        (tally := new_tally(self._setup)).grow(len(self._names))
        return tally

    def tell_stage(self, number: int, by_round: dict[int, list[int]]) -> None:
        """A league's standings are of its own games, since those decide who goes on."""
        form, rounds = self._setup.format, list(by_round)
        stage = form.stages[number - 1] if form.stages else Stage(form.schedule, len(rounds))
        tally = self._whole if stage.kind.lives or number == 1 else self._new_tally()
        step = 1 if stage.kind.reads_results else ceil(len(rounds) / MOST_IN_A_STAGE)
        for start in range(0, len(rounds), step):
            some, tables = rounds[start : start + step], _Tables(self._setup)
            blocks = sorted(block for each in some for block in by_round[each])
            for games in counted_games(self._store.stored, blocks, self._struck) if blocks else ():
                tables.add(games)
                add_blocks(self._whole, games, self._setup)
                if tally is not self._whole:
                    add_blocks(tally, games, self._setup)
            draw = self._stages.draws.get(some[0]) if self._stages else None
            title = f"rounds {start + 1:,} to {start + len(some):,}"
            title = title if some[1:] else f"round {start + 1:,}"
            if draw and draw.ties:
                title = " and ".join(dict.fromkeys(tie.title for tie in draw.ties)).lower()
            title = f"Stage {number}, {title}" if form.stages[1:] else title.capitalize()
            drawn, shown = self._drawn(tables, draw), self._store.naming.shown
            self.rounds.append(
                Round(
                    len(self.rounds) + 1,
                    title,
                    stage,
                    blocks,
                    [table for table, _ in drawn[:MOST_TABLES]],
                    [match for _, match in drawn[:MOST_TABLES]],
                    max(len(drawn) - MOST_TABLES, 0),
                    list(map(shown, draw.field)) if draw and not start else (),
                    list(map(shown, draw.byes)) if draw else (),
                    self._standings(tally, draw),
                )
            )

    def _drawn(self, tables: _Tables, draw: Draw | None) -> list[tuple[DrawnTie, int | None]]:
        shown, drawn = self._store.naming.shown, list[tuple[DrawnTie, int | None]]()
        measure = Measure.of(self._setup)
        if draw and draw.ties:
            ids = {name: bot for bot, name in enumerate(self._names)}
            for tie in draw.ties:
                group = tuple(sorted(ids[bot] for bot in tie.bots))
                drawn.append((drawn_tie(tie.shown(shown), measure), tables.first_match.get(group)))
            return drawn
        for group, points in tables.points.items():
            best_first = sorted(zip(group, points, strict=True), key=lambda each: -each[1])
            lines = [
                (
                    shown(self._names[bot]),
                    points_in_words(own, measure),
                    own == max(points) > min(points),
                )
                for bot, own in best_first
            ]
            drawn.append((DrawnTie(lines, ""), tables.first_match[group]))
        return drawn

    def _standings(self, tally: Tally, draw: Draw | None) -> Sequence[Standing]:
        ranking = Ranking.of(tally, self._names)
        if draw and draw.places:
            ranking = ranking.with_finish(draw.places)
        kept = {row.bot for row in ranking.rows if row.games or (draw and row.bot in draw.byes)}
        kept -= {self._names[bot] for bot in self._struck}
        return ranking.among(kept).shown(self._store.naming.shown).rows
