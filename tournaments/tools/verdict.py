"""What a comparison found."""

from dataclasses import dataclass
from pathlib import Path

from tournaments.model.text import plural


@dataclass(frozen=True)
class Comparison:
    """What `compare` found. It prints as one sentence."""

    bot: str
    rival: str
    better: bool | None
    """None if the budget of games ran out first, or if a bot forfeited too many."""
    lead: float
    """How far the bot is ahead of its rival."""
    low: float
    """The low end of the lead's 95% interval."""
    high: float
    """The high end of that interval."""
    unit: str
    """`Elo`, or that of the scores, such as `points`. A lead in those is for one game."""
    games: int
    """How many games were played."""
    folder: Path
    """The folder in which the games are stored."""
    sentence: str
    """The verdict in words."""
    faults: dict[str, int]
    """How many games each bot at the table forfeited."""
    at_fault: str | None
    """The first bot with more forfeits than were allowed. There is then no verdict."""

    def __str__(self) -> str:
        return self.sentence


def forfeits(bot: str, count: int, games: int) -> str:
    """Return why there is no verdict, and the two ways on."""
    return (
        f"{bot} forfeited {count:,} of {plural(games, 'game')}, so the result says little about "
        "how well it plays. `croupier check` helps to mend it, or --max-faults allows some."
    )
