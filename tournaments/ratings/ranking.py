"""Who is above whom, and how sure that is. Every table, page and mark reads this one answer."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, groupby, zip_longest
from typing import Any, Self

import numpy as np

from tournaments.model.errors import InputError, check_range, suggest
from tournaments.ratings.cross_table import CrossTable, by_seat
from tournaments.ratings.elo import ELO, MEAN, Strengths
from tournaments.ratings.intervals import Estimates
from tournaments.ratings.rows import (
    CorrectedStanding,
    MatchStanding,
    ScoredStanding,
    SeatResult,
    Standing,
    Tie,
)
from tournaments.ratings.scores import mean_scores
from tournaments.ratings.tally import Floats, Tally, by_size


@dataclass(frozen=True)
class Ranking:
    """It is a pure function of whole blocks, and never changes once it has been made."""

    rows: Sequence[Standing]
    """They are in order, best first. Bots that are level share a rank."""
    names: Sequence[str]
    """Every bot's name, by its number in the tally. They are only labels, and decide nothing."""
    games: int
    estimates: Estimates = field(compare=False)
    """The figures that rank the bots."""
    cross: CrossTable = field(compare=False)
    seats: Sequence[SeatResult] = ()
    finish: Mapping[int, int] = field(default_factory=dict)
    """The place of each bot that stages have settled. The others are above those, by figure."""
    ties: Sequence[Tie] = ()

    @classmethod
    def of(
        cls, tally: Tally, names: Sequence[str], anchor: tuple[str, float] | None = None
    ) -> Self:
        """`anchor` pins one bot's Elo. Its group's intervals are then of the gap to that bot."""
        sides, tables = tally.sides, by_size(tally.scores)
        strengths = Strengths.of(tally)
        group = strengths.group if sides > 1 else np.zeros(tally.bots, np.int64)
        kinds = [tables] + [by_size(tally.raw_scores)] * bool(tally.raw_scores)
        scores = [mean_scores(each, group, tally) for each in kinds] if tally.by_scores else []
        pin = anchor and _pinned(anchor, names)
        rows = [_row(tally, bot, name, strengths, scores, pin) for bot, name in enumerate(names)]
        games = sum(row.games for row in rows) / sides
        estimates, cross = scores[0] if scores else strengths, CrossTable(tally.pairs(), tables)
        return cls(rows, names, round(games), estimates, cross, by_seat(tally)).with_rows(rows)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {name: bot for bot, name in enumerate(self.names)}

    @cached_property
    def by_name(self) -> dict[str, Standing]:
        return {row.bot: row for row in self.rows}

    def chance_better(self, bot: str, other: str) -> float | None:
        """Return the chance that one bot is really better, if the two can be compared."""
        return self.estimates.chance_better(self.ids[bot], self.ids[other])

    def among(self, bots: Collection[str]) -> Self:
        """Return the ranking of these bots alone. Their figures stay as they are."""
        return self.with_rows([row for row in self.rows if row.bot in bots])

    def with_finish(self, places: Mapping[str, int], ties: Sequence[Tie] = ()) -> Self:
        """Return the ranking in finishing order. With no places, it goes by the figures alone."""
        finish = {self.ids[bot]: place for bot, place in places.items()}
        return replace(self, finish=finish, ties=ties).with_rows(self.rows)

    def shown(self, name_of: Callable[[str], str]) -> Self:
        """Return the same ranking, under the names that its readers are to see."""
        rows = [replace(row, bot=name_of(row.bot)) for row in self.rows]
        ties = [tie.shown(name_of) for tie in self.ties]
        return replace(self, rows=rows, names=list(map(name_of, self.names)), ties=ties)

    def with_rows(self, rows: Sequence[Standing]) -> Self:
        """Put these rows in order, and give each its rank and its comparison with the next."""

        def by_figure(row: Standing) -> tuple[bool, float]:
            return not row.games, -row.figure[0]

        def level(row: Standing) -> tuple[float, ...]:
            place = self.finish.get(self.ids[row.bot])
            return (place,) if place else (0, *by_figure(row))

        ordered = sorted(rows, key=lambda row: (level(row), by_figure(row), self.ids[row.bot]))
        ranks: list[int] = []
        for _, sharing in groupby(ordered, level):
            ranks += [len(ranks) + 1] * len(list(sharing))
        labels = [self.estimates.group[self.ids[row.bot]] for row in ordered]
        numbers = {label: n for n, (label, _) in enumerate(Counter(labels).most_common(), 1)}
        ranked = []
        for row, following, rank, label in zip_longest(ordered, ordered[1:], ranks, labels):
            chance = self.chance_better(row.bot, following.bot) if following else None
            sure = None if chance is None else round(chance, 4)
            ranked.append(replace(row, rank=rank, group=numbers[label], better_than_next=sure))
        return replace(self, rows=ranked)


def _pinned(anchor: tuple[str, float], names: Sequence[str]) -> tuple[int, float]:
    name, elo = anchor
    check_range("the anchor's rating", elo, -1e6, 1e6)
    if name not in names:
        raise InputError(f"there is no bot {name!r} to anchor. {suggest(name, names)}")
    return names.index(name), elo


def _interval(value: float, margin: float, digits: int) -> list[float]:
    return [round(float(each), digits) + 0 for each in (value, value - margin, value + margin)]


def _row(
    tally: Tally,
    bot: int,
    name: str,
    strengths: Strengths,
    scores: Sequence[Estimates],
    pin: tuple[int, float] | None,
) -> Standing:
    """Return a bot's row, still without what follows from the order."""

    def mean(amount: Floats, count: Floats, scale: int = 1) -> float | None:
        return round(scale * float(amount[bot] / count[bot]), 4) if count[bot] else None

    elo, margin = MEAN + ELO * strengths.values[bot], strengths.margin(bot)
    if pin and strengths.group[pin[0]] == strengths.group[bot]:
        elo = pin[1] + ELO * (strengths.values[bot] - strengths.values[pin[0]])
        margin = 0 if bot == pin[0] else strengths.margin(bot, pin[0])
    values: list[Any] = [
        name,
        *_interval(elo, ELO * margin, 2),
        int((tally.games_in_matches if tally.by_matches else tally.games)[bot]),
        int(tally.faults[bot]),
        strengths.one_sided.get(bot, (0, None))[1],
        0,
        None,
        mean(tally.places, tally.games),
        mean(tally.firsts, tally.games),
        mean(tally.thinking, tally.turns, 1000),
        *chain(*(_interval(each.values[bot], each.margin(bot), 6) for each in scores)),
    ]
    if tally.by_matches:
        values.append(int(tally.games[bot]))
        return MatchStanding(*values)
    return (Standing, ScoredStanding, CorrectedStanding)[len(scores)](*values)
