"""The rows of results. They stand apart from the fit, which loads numpy."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

WALKOVER = "walkover"


@dataclass(frozen=True)
class Standing:
    """One bot's row of the standings."""

    bot: str
    """The bot's name."""
    elo: float
    """Its rating."""
    low: float
    """The low end of the rating's 95% interval."""
    high: float
    """The high end of that interval."""
    games: int
    """How many games it played."""
    faults: int
    """How many of those it forfeited."""
    bound: str | None
    """`"lower"` if only `low` is known, since none of the rest ever beat it; or `"upper"`."""
    group: int
    """Bots in different groups never met, even through others, and cannot be compared."""
    better_than_next: float | None
    """The chance that it is really better than the bot in the next row."""
    mean_place: float | None
    """Its mean place. 1 is best."""
    win_rate: float | None
    """The share of games that it won. A shared first place is a share of a win."""
    move_ms: float | None
    """Its mean time for a move, in milliseconds."""
    rank: int = field(default=1, kw_only=True)
    """Its place in the standings, from 1. Bots that are level share one."""
    stage: int | None = field(default=None, kw_only=True)
    """The last stage that it reached, from 1, if the tournament has stages."""
    retried: int | None = field(default=None, kw_only=True)
    """How often it was asked again after an illegal answer, if the tournament allows that."""
    mended: int | None = field(default=None, kw_only=True)
    """How often the most passive move was then played for it, if the tournament allows that."""
    calls: int | None = field(default=None, kw_only=True)
    """How many replies it gave, if it is a language model. The rest are only for models too."""
    illegal_rate: float | None = field(default=None, kw_only=True)
    """The share of those replies that were illegal."""
    cut_off: int | None = field(default=None, kw_only=True)
    """How many of them were cut off at the token limit."""
    tokens: int | None = field(default=None, kw_only=True)
    """The tokens that it has read and written."""
    dollars: float | None = field(default=None, kw_only=True)
    """What they cost, at its `price`."""

    def to_json(self) -> dict[str, Any]:
        """Return its fields. Those from `rank` on come last, and only where they apply."""
        values, rare = asdict(self), [each.name for each in fields(self) if each.kw_only]
        last = {name: values.pop(name) for name in rare}
        return values | {name: value for name, value in last.items() if value is not None}

    @property
    def figure(self) -> tuple[float, float, float]:
        """The figure that it is ranked by, and that figure's interval."""
        return self.elo, self.low, self.high


@dataclass(frozen=True)
class MatchStanding(Standing):
    """A row where matches rank. Its Elo, mean place and win rate are of whole matches."""

    matches: int
    """How many matches it played."""


@dataclass(frozen=True)
class ScoredStanding(Standing):
    """A row where scores rank. Its `better_than_next` and `group` go by the score too."""

    score: float
    """Its mean score a game, were it to meet all the other bots equally often."""
    score_low: float
    """The low end of the score's 95% interval."""
    score_high: float
    """The high end of that interval."""

    @property
    def figure(self) -> tuple[float, float, float]:
        """The score and its interval."""
        return self.score, self.score_low, self.score_high


@dataclass(frozen=True)
class CorrectedStanding(ScoredStanding):
    """A row whose `score` has the luck taken out. These fields are as the cards fell."""

    raw_score: float
    """Its mean score with the luck left in."""
    raw_low: float
    """The low end of that figure's 95% interval."""
    raw_high: float
    """The high end of that interval."""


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
    place_low: float
    place_high: float
    win_low: float
    win_high: float


@dataclass(frozen=True)
class ScoredSeat(SeatResult):
    score: float
    score_low: float
    score_high: float


@dataclass(frozen=True)
class Tie:
    """One table of a knock-out, once it has been played."""

    stage: int
    title: str
    bots: list[str]
    """They are in their finishing order."""
    points: list[float]
    going_on: int
    sure: float | None
    """The chance that the last bot to go on is really better than the first to go out."""
    tie_break: str
    """What decided between those two, if their points were level. Or else `WALKOVER`."""
    more_blocks: int = 0
    """How many blocks were added because they were level."""

    def shown(self, name_of: Callable[[str], str]) -> "Tie":
        return replace(self, bots=list(map(name_of, self.bots)))
