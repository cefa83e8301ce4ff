"""A stored game, as `croupier export` gives it, for a Python program."""

from dataclasses import dataclass
from typing import Any, Self

from referee.records import Record


class ExportedMove(dict[str, Any]):
    """Its fields are both attributes and keys."""

    @property
    def seat(self) -> int:
        return int(self["seat"])

    @property
    def move(self) -> str:
        return str(self["move"])


class ExportedFault(dict[str, Any]):
    """Its fields are both attributes and keys."""

    @property
    def seat(self) -> int:
        return int(self["seat"])

    @property
    def kind(self) -> str:
        return str(self["kind"])

    @property
    def move(self) -> int:
        """How many moves came before it."""
        return int(self["move"])


@dataclass(frozen=True)
class ExportedGame:
    match: int
    number: int
    block: int
    game: str
    deal: str
    bots: list[str]
    hands: list[list[str]]
    moves: list[ExportedMove]
    places: list[int]
    scores: list[float] | None
    faults: list[ExportedFault]
    chance: list[str]
    ends_match: bool
    check: str

    @classmethod
    def of(cls, record: Record, game: str) -> Self:
        data = record.to_json(game)
        data |= {name: list(value) for name, value in data.items() if isinstance(value, tuple)}
        data["hands"] = list(map(list, record.hands))
        data["moves"] = list(map(ExportedMove, data["moves"]))
        data["faults"] = list(map(ExportedFault, data["faults"]))
        return cls(**data)
