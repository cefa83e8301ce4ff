"""How a rating is written, on a terminal and on a page alike."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import median_low
from typing import Self

from tournaments.model.setup import Setup
from tournaments.ratings.rows import (
    CorrectedStanding,
    HeadToHead,
    ScoredHeadToHead,
    ScoredStanding,
    Standing,
)

ROUGH = (
    "~ marks a rough figure. That bot, alone or with a few others, never lost to the rest of "
    "the field, or never beat it. So only one end of its interval is known."
)


@dataclass(frozen=True)
class Measure:
    """The unit in which people speak of a game's scores."""

    name: str = "points a game"
    factor: float = 1
    """What a mean score a game is multiplied by."""
    counted: str = "games"
    """What the ratings count: games, or whole matches."""
    without_luck: bool = False
    is_heads_up: bool = False
    """Whether two play for each other's chips, so that a lead is twice what its bot wins."""
    unit: str = ""
    """What a total is counted in, if scores rank."""

    @classmethod
    def of(cls, setup: Setup) -> Self:
        name, factor = setup.ranking.rate or (f"{setup.ranking.unit or 'points'} a game", 1)
        return cls(
            name,
            factor,
            "matches" if setup.ranking.rank_by == "matches" else "games",
            setup.ranking.luck,
            bool(setup.ranking.rate) and setup.group_size == 2,
            setup.ranking.unit if setup.ranking.rank_by == "scores" else "",
        )

    @property
    def heading(self) -> str:
        return self.name[0].upper() + self.name[1:] if " " in self.name else self.name

    def digits(self, margins: Iterable[float]) -> int:
        """Return enough decimals to show two figures of a typical interval's half-width."""
        typical = median_low([margin * self.factor for margin in margins if margin > 0] or [0.1])
        return min(max(1 - math.floor(math.log10(typical)), 0), 6)

    def number(self, score: float, digits: int) -> str:
        return f"{score * self.factor:+z,.{digits}f}"

    def span(self, low: float, high: float, digits: int) -> str:
        return f"{self.number(low, digits)} to {self.number(high, digits)}"


class Wording:
    """Words the rows of one table, so that they all have the same digits."""

    def __init__(self, rows: Iterable[Standing], measure: Measure) -> None:
        scored = [row for row in rows if isinstance(row, ScoredStanding)]
        self.measure, self.by_scores = measure, bool(scored)
        self.corrected = any(isinstance(row, CorrectedStanding) for row in scored)
        self.digits = measure.digits(row.score_high - row.score for row in scored)
        self.heading = measure.heading if scored else "Elo"

    def number(self, figure: float) -> str:
        return self.measure.number(figure, self.digits) if self.by_scores else f"{figure:.0f}"

    def rating(self, row: Standing) -> str:
        return self.number(row.figure[0]) if self.by_scores else elo(row)

    def raw(self, row: Standing) -> str:
        """Return the score from before the luck was taken out."""
        if not isinstance(row, CorrectedStanding):
            return ""
        margin = self.number(row.raw_high - row.raw_score).lstrip("+")
        return f"{self.number(row.raw_score)} ± {margin}"

    def interval(self, row: Standing) -> str:
        if row.bound and not self.by_scores:
            return f"{row.low:.0f} or more" if row.bound == "lower" else f"{row.high:.0f} or less"
        return " to ".join(map(self.number, row.figure[1:]))


class PairWording:
    """Words the cells of a cross-table: a lead or winnings where scores rank, or else a share."""

    def __init__(self, cells: Iterable[HeadToHead], measure: Measure) -> None:
        scored = [cell for cell in cells if isinstance(cell, ScoredHeadToHead)]
        measure = replace(measure, factor=measure.factor / 2) if measure.is_heads_up else measure
        self.measure, self.by_scores = measure, bool(scored)
        self._digits = measure.digits(cell.lead_high - cell.lead for cell in scored)
        self._widest = max((abs(cell.lead) for cell in scored), default=0)

    @property
    def heading(self) -> str:
        what = "Winnings" if self.measure.is_heads_up else "Lead"
        return f"{what}, in {self.measure.name}" if self.by_scores else "Score"

    @property
    def meaning(self) -> str:
        """The meaning of a cell's figure, as the start of a sentence."""
        if not self.by_scores:
            return (
                f"The share of their {self.measure.counted} in which each bot placed above each "
                "rival (a tie counts half)"
            )
        luck = ", without the luck" if self.measure.without_luck else ""
        if self.measure.is_heads_up:
            return f"What each bot wins from each rival, in {self.measure.name}{luck}"
        return f"Each bot's score less its rival's, in {self.measure.name}{luck}"

    def figure(self, cell: HeadToHead) -> str:
        if isinstance(cell, ScoredHeadToHead):
            return self.measure.number(cell.lead, self._digits)
        return f"{cell.score:.0%}"

    def interval(self, cell: HeadToHead) -> str:
        if isinstance(cell, ScoredHeadToHead):
            return self.measure.span(cell.lead_low, cell.lead_high, self._digits)
        return f"{100 * cell.low:.0f}–{100 * cell.high:.0f}"

    def shade(self, cell: HeadToHead) -> int:
        """Return a shade, from 0 for the heaviest loss, through 5 for level, to 10."""
        if not isinstance(cell, ScoredHeadToHead):
            return round(10 * cell.score)
        steps = math.ceil(4 * abs(cell.lead) / self._widest) if cell.lead else 0
        return 5 + steps if cell.lead > 0 else 5 - steps


def elo(row: Standing) -> str:
    return f"{'~' if row.bound else ''}{row.elo:.0f}"


def chance(share: float | None) -> str:
    if share is None:
        return ""
    return ">99.9%" if share > 0.999 else f"{share:.1%}"
