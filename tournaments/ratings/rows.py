"""The rows of results. They stand apart from the fit, which loads numpy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Standing:
    bot: str
    elo: float
    low: float
    high: float
    games: int
    faults: int
    bound: str | None
    """`"lower"` if the bot has a perfect score, so that only `low` is known; or `"upper"`."""
    group: int
    """Bots in different groups never met, even through others, and cannot be compared."""
    better_than_next: float | None
    mean_place: float | None
    win_rate: float | None
    move_ms: float | None

    @property
    def figure(self) -> tuple[float, float, float]:
        """The figure that it is ranked by, and that figure's interval."""
        return self.elo, self.low, self.high


@dataclass(frozen=True)
class MatchStanding(Standing):
    """A row where matches rank. Its Elo, mean place and win rate are of whole matches."""

    matches: int


@dataclass(frozen=True)
class ScoredStanding(Standing):
    """A row where scores rank. Its `better_than_next` and `group` go by the score too."""

    score: float
    """Its mean score a game, were it to meet all the other bots equally often."""
    score_low: float
    score_high: float

    @property
    def figure(self) -> tuple[float, float, float]:
        return self.score, self.score_low, self.score_high


@dataclass(frozen=True)
class CorrectedStanding(ScoredStanding):
    """A row whose `score` has the luck taken out. These fields are as the cards fell."""

    raw_score: float
    raw_low: float
    raw_high: float


@dataclass(frozen=True)
class HeadToHead:
    bot: str
    rival: str
    games: int
    """Where matches rank, this and the score are of whole matches."""
    score: float
    """The share of their games in which `bot` placed above `rival`. A tie is half."""
    low: float
    high: float


@dataclass(frozen=True)
class ScoredHeadToHead(HeadToHead):
    """How one bot fared against another in a game where scores rank."""

    lead: float
    """The bot's mean score a game less its rival's, with any luck taken out."""
    lead_low: float
    lead_high: float


@dataclass(frozen=True)
class SeatResult:
    seat: int
    games: int
    mean_place: float
    win_rate: float


@dataclass(frozen=True)
class ScoredSeat(SeatResult):
    score: float
    score_low: float
    score_high: float
