"""Two bots' results against each other, round by round, until a sequential test has decided."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev
from typing import NamedTuple

from referee.engine.records import Record
from referee.game import Scoring
from tournaments.model.errors import InputError
from tournaments.model.setup import Setup
from tournaments.ratings.intervals import critical, share_interval
from tournaments.ratings.sequential import (
    ERROR_RATE,
    MIN_BLOCKS,
    SequentialTest,
    check_leads,
    elo_of,
)
from tournaments.ratings.stopping import corrected
from tournaments.ratings.wording import Measure

USUAL_LEAD = 0.06
"""The default lead to test for, in standard deviations of one game's difference.

For wins and losses, that is about 20 Elo.
"""


class Result(NamedTuple):
    """One bot's, in one game."""

    place: int
    score: float


class Duel(ABC):
    test: SequentialTest
    unit: str
    asks_if_not_worse: bool
    """Whether even the higher of the two leads is none, so that passing does not mean better."""

    @abstractmethod
    def add(self, mine: Sequence[Result], theirs: Sequence[Result]) -> None:
        """Add one round's results."""

    @abstractmethod
    def lead(self, stopped: bool = False) -> tuple[float, float, float]:
        """Return the lead and its 95% interval.

        Say if the test could have `stopped` the games sooner.
        """

    @abstractmethod
    def figures(self, stopped: bool = False) -> tuple[str, str]:
        """Return the lead and its interval, in words."""

    @abstractmethod
    def wanted(self) -> str:
        """Return the lead that counts as better, in words."""

    def _with_interval(self, low: float, high: float, stopped: bool) -> tuple[float, float, float]:
        if stopped:
            low, high = corrected(self.test, low, high)
        return self.test.mean, min(low, self.test.mean), max(high, self.test.mean)


class EloDuel(Duel):
    unit = "Elo"

    def __init__(self, elo0: float, elo1: float, alpha: float, beta: float) -> None:
        self.test, self._elo1, self._games = SequentialTest.of_elo(elo0, elo1, alpha, beta), elo1, 0
        self.asks_if_not_worse = elo1 <= 0

    def add(self, mine: Sequence[Result], theirs: Sequence[Result]) -> None:
        pairs = zip(mine, theirs, strict=True)
        self.test.add(fmean((1 + (a.place < b.place) - (a.place > b.place)) / 2 for a, b in pairs))
        self._games += len(mine)

    def lead(self, stopped: bool = False) -> tuple[float, float, float]:
        """A clean sweep counts as half a game short of one."""
        test, edge = self.test, 0.5 / self._games
        squares = test.squares * (self._games / test.blocks) ** 2
        plain = share_interval(test.mean, self._games, test.blocks, squares)
        shares = self._with_interval(*plain, stopped)
        mean, low, high = (elo_of(min(max(each, edge), 1 - edge)) for each in shares)
        return mean, low, high

    def figures(self, stopped: bool = False) -> tuple[str, str]:
        mean, low, high = map(round, self.lead(stopped))
        return f"{mean:+} Elo", f"{low:+} to {high:+}"

    def wanted(self) -> str:
        return f"{self._elo1:g} Elo"


class ScoreDuel(Duel):
    """Leads are in the game's own unit, for one game."""

    def __init__(
        self,
        scoring: Scoring,
        measure: Measure,
        leads: tuple[float | None, float | None],
        alpha: float,
        beta: float,
    ) -> None:
        low, high = leads
        self._looks_down = low is None
        """Whether only the higher lead is given, so that the lower is still to be set."""
        if low is None:
            low, high = high or 0, None
        self.asks_if_not_worse = leads[1] is not None and leads[1] <= 0
        if high is None and scoring.lead:
            high = low + scoring.lead
        check_leads("lead", low, high, 1e15)
        self.test, self.unit = SequentialTest(low, high, alpha, beta, unbounded=True), scoring.unit
        self._measure, self._first = measure, list[float]()
        worst = min(scoring.worst) if isinstance(scoring.worst, Sequence) else scoring.worst
        self._swing = 2 * abs(worst if scoring.swing is None else scoring.swing)

    def add(self, mine: Sequence[Result], theirs: Sequence[Result]) -> None:
        test, gaps = self.test, [a.score - b.score for a, b in zip(mine, theirs, strict=False)]
        test.add(fmean(each.score for each in mine) - fmean(each.score for each in theirs))
        self._swing = max(self._swing, *map(abs, gaps))
        test.swing = self._swing / len(gaps)
        if test.high is None:
            self._first += gaps
            if test.blocks >= MIN_BLOCKS and (spread := pstdev(self._first) or self._swing):
                usual = float(f"{USUAL_LEAD * spread:.2g}")
                test.low -= usual if self._looks_down else 0
                test.high = test.low + usual

    def lead(self, stopped: bool = False) -> tuple[float, float, float]:
        test = self.test
        squares = test.squares + test.swing**2 * max(0, 1 - test.blocks / MIN_BLOCKS)
        df = max(test.blocks - 1, 1)
        margin = critical(df) * (squares / df / test.blocks) ** 0.5
        return self._with_interval(test.mean - margin, test.mean + margin, stopped)

    def figures(self, stopped: bool = False) -> tuple[str, str]:
        (mean, low, high), measure = self.lead(stopped), self._measure
        digits = measure.digits([(high - low) / 2])
        return f"{measure.number(mean, digits)} {measure.name}", measure.span(low, high, digits)

    def wanted(self) -> str:
        return f"{(self.test.high or 0) * self._measure.factor:g} {self._measure.name}"


@dataclass(frozen=True)
class Hypotheses:
    """Is the lead the second of these, or only the first? None takes the default."""

    elo: tuple[float | None, float | None] = (None, None)
    lead: tuple[float | None, float | None] = (None, None)
    alpha: float = ERROR_RATE
    beta: float = ERROR_RATE
    not_worse: bool = False
    """Whether the defaults ask if there is no lead, or else a loss of the usual size."""

    def duel(self, setup: Setup) -> Duel:
        scoring, by_scores = setup.ruleset().features.scoring, setup.ranking.rank_by == "scores"
        if (self.elo if by_scores else self.lead) != (None, None):
            wanted = "lead0 and lead1" if by_scores else "elo0 and elo1"
            raise InputError(
                f"this is ranked by {setup.ranking.rank_by}, so its leads are {wanted}"
            )
        if scoring and by_scores:
            leads: tuple[float | None, float | None] = self.lead[0] or 0, self.lead[1]
            if self.not_worse:
                usual = -scoring.lead if scoring.lead else None
                leads = usual if self.lead[0] is None else self.lead[0], self.lead[1] or 0
            return ScoreDuel(scoring, Measure.of(setup), leads, self.alpha, self.beta)
        usual_low, usual_high = (-20, 0) if self.not_worse else (0, 20)
        low, high = self.elo
        return EloDuel(
            usual_low if low is None else low,
            usual_high if high is None else high,
            self.alpha,
            self.beta,
        )


def results_of(records: list[Record], bot: str) -> list[Result]:
    seated = ((record, record.bots.index(bot)) for record in records if bot in record.bots)
    return [
        Result(
            r.places[seat], (r.scores[seat] if r.scores else 0) - (r.luck[seat] if r.luck else 0)
        )
        for r, seat in seated
    ]
