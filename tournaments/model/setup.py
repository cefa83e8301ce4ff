"""What a tournament is, once its file has been checked."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from sys import intern
from typing import Any, Self

from referee.cards import Hands
from referee.floor.terms import Terms
from referee.game import Rules
from referee.games import registry
from tournaments.model.bots import BotSpec

MB = 1024 * 1024
MAX_BOTS = 1_000
MAX_MATCH = 100


@dataclass(frozen=True)
class Limits:
    """What a sandboxed bot may use. Sizes are in bytes."""

    memory: int = 1024 * MB
    processes: int = 64
    scratch: int = 64 * MB
    output: int = 16 * MB
    build_time: float = 900.0
    build_size: int = 4096 * MB
    build_memory: int = 4096 * MB
    build_network: bool = False


@dataclass(frozen=True)
class Setup:
    """Everything that decides the schedule and the rules. It is stored, and published."""

    game: str
    seats: int
    games: int
    rules: Rules
    bots: tuple[str, ...]
    rounds: int = 1
    move_time: float = 1.0
    start_time: float = 20.0
    schedule: str = "round-robin"
    challengers: tuple[str, ...] = ()
    duplicate: bool = True
    deals: tuple[Hands, ...] = ()
    sandbox: bool = False
    limits: Limits = field(default_factory=Limits)

    def terms(self) -> Terms:
        game = registry.load(self.game)
        return Terms(game, self.rules, self.seats, self.games, self.move_time, self.start_time)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"rules": dict(self.rules), "limits": asdict(self.limits)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        converted: dict[str, Any] = {
            "bots": tuple(data["bots"]),
            "challengers": tuple(data["challengers"]),
            "deals": tuple(
                tuple(tuple(map(intern, hand)) for hand in deal) for deal in data["deals"]
            ),
            "limits": Limits(**data["limits"]),
        }
        return cls(**{**data, **converted})


@dataclass(frozen=True)
class Tournament:
    """A setup, with the private parts that are needed to play it."""

    setup: Setup
    bots: tuple[BotSpec, ...]
    seed: str | None = None
    private: tuple[Path, ...] = ()
    """The tournament file and the deals file, which no sandboxed bot may see."""
