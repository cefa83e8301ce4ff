"""What a comparison found."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Comparison:
    bot: str
    rival: str
    better: bool | None
    """None if the budget of games ran out first."""
    lead: float
    low: float
    high: float
    """How far the bot is ahead, and the 95% interval of that."""
    unit: str
    """`Elo`, or that of the scores, such as `points`. A lead in those is for one game."""
    games: int
    folder: Path
    """Where the games are stored."""
    sentence: str

    def __str__(self) -> str:
        return self.sentence
