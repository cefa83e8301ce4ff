"""What a comparison found."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Comparison:
    bot: str
    rival: str
    better: bool | None
    """None if the budget of games ran out first."""
    elo: float
    low: float
    high: float
    """The bot's lead, and its 95% interval."""
    games: int
    folder: Path
    """Where the games are stored."""
    sentence: str

    def __str__(self) -> str:
        return self.sentence
