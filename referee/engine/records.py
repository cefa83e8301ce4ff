"""What goes into play, and what comes out of it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

from referee.cards import Hands
from referee.engine.mixes import Mix
from referee.engine.scoreboard import MatchResult

T = TypeVar("T")

MAX_SCORE = 1e15
_OF_A_MIX = {"probability", "mix"}
BENCHED = "it was benched for earlier faults"


@dataclass(frozen=True)
class Fault:
    seat: int
    kind: str
    move: int
    """How many moves had been played. From here on the referee played for the seat's side."""
    detail: str = field(default="", compare=False)
    """This is shown only to the bot's author, because it can quote the bot's output."""

    @property
    def from_bench(self) -> bool:
        return self.detail == BENCHED


@dataclass(frozen=True)
class Record:
    """One finished game."""

    match: int
    number: int
    block: int
    deal: str
    """The label from which the secret gives this match's deals."""
    bots: tuple[str, ...]
    hands: Hands
    movers: Sequence[int]
    moves: Sequence[str]
    places: tuple[int, ...]
    faults: tuple[Fault, ...] = ()
    thinking: Sequence[float] = field(default=(), compare=False)
    """Seconds, by seat."""
    check: str = field(default="", compare=False)
    """`checksum()` as it was when the game was stored."""
    scores: tuple[float, ...] | None = None
    chance: tuple[str, ...] = ()
    """What each chance event after the deal gave."""
    ends_match: bool = False
    """Whether the rules made it the last game of its match."""
    luck: tuple[float, ...] | None = None
    """The part of each score that the standings take out."""
    mended: tuple[int, ...] = ()
    """The moves, from 0, that were played in place of a bot's illegal ones."""
    retried: tuple[int, ...] = ()
    """A move is listed once for each time that it was asked again after an illegal answer."""
    notes: Mapping[int, str] = field(default_factory=dict)
    """What the bots said about their moves, by the move's index. It can give a hand away."""
    mixes: Mapping[int, Mix] = field(default_factory=dict)
    """The probabilities that moves were drawn from, by their indexes. They can give a hand away."""
    match_result: MatchResult | None = field(default=None, compare=False)
    """Only in the last game of a match, as it is exported. It is worked out, and never stored."""

    @property
    def name(self) -> str:
        return f"match {self.match}, game {self.number}"

    def checksum(self) -> str:
        """Shows a change that the rules alone would allow, such as another legal last move."""
        lines = [
            f"{self.match} {self.number} {self.block} {self.deal}",
            *self.bots,
            *map(" ".join, self.hands),
            " ".join(map(str, self.movers)),
            *self.moves,
            " ".join(map(str, self.places)),
            *(f"{fault.seat} {fault.kind} {fault.move}" for fault in self.faults),
        ]
        if any(more := (self.scores, self.chance, self.ends_match, self.luck, self.mended)):
            lines.append(json.dumps(more))  # Without these it is as it always was.
        if self.retried or self.notes:
            lines.append(json.dumps([self.retried, sorted(self.notes.items())]))
        if self.mixes:
            lines.append(json.dumps(sorted(self.mixes.items()), sort_keys=True))
        return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:32]

    def to_json(self, game: str) -> dict[str, Any]:
        """Return the public form. It leaves out timings and the bots' output."""
        moves = [{"seat": s, "move": m} for s, m in zip(self.movers, self.moves, strict=True)]
        for index, note in self.notes.items():
            moves[index]["note"] = note
        for index, mix in self.mixes.items():
            moves[index] |= {"probability": mix.get(self.moves[index], 0), "mix": mix}
        public = {
            "match": self.match,
            "number": self.number,
            "block": self.block,
            "game": game,
            "deal": self.deal,
            "bots": self.bots,
            "hands": self.hands,
            "moves": moves,
            "places": self.places,
            "scores": self.scores,
            "faults": [{"seat": f.seat, "kind": f.kind, "move": f.move} for f in self.faults],
            "luck": self.luck,
            "mended": self.mended,
            "chance": self.chance,
            "ends_match": self.ends_match,
            "check": self.check,
        }
        if self.retried:
            public["retried"] = self.retried
        if self.match_result:
            public["match_places"] = self.match_result.places
            if self.match_result.scores is not None:
                public["match_scores"] = self.match_result.scores
        return public

    def to_line(self, game: str) -> str:
        return json.dumps(self.to_json(game), check_circular=False)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Raises `KeyError` or `TypeError` unless every field is there, with the right type."""
        moves, faults = (_all(dict, data[name]) for name in ("moves", "faults"))
        match, number, block = _all(int, [data["match"], data["number"], data["block"]])
        return cls(
            match,
            number,
            block,
            _one(str, data["deal"]),
            _all(str, data["bots"]),
            tuple(_all(str, hand) for hand in _all(list, data["hands"])),
            _all(int, [move["seat"] for move in moves]),
            _all(str, [move["move"] for move in moves]),
            _all(int, data["places"]),
            tuple(
                Fault(_one(int, each["seat"]), _one(str, each["kind"]), _one(int, each["move"]))
                for each in faults
            ),
            check=_one(str, data["check"]),
            scores=None if (scores := data.get("scores")) is None else _numbers(scores),
            luck=None if (luck := data.get("luck")) is None else _numbers(luck),
            mended=_all(int, data.get("mended", [])),
            retried=_all(int, data.get("retried", [])),
            notes={i: _one(str, move["note"]) for i, move in enumerate(moves) if "note" in move},
            mixes={i: _mix(move) for i, move in enumerate(moves) if move.keys() & _OF_A_MIX},
            chance=_all(str, data.get("chance", [])),
            ends_match=_one(bool, data.get("ends_match", False)),
            match_result=_match_result(data),
        )


def _mix(move: Mapping[str, Any]) -> Mix:
    mix = _one(dict, move["mix"])
    if mix.get(move["move"]) != move["probability"]:
        raise TypeError("a move's `probability` is not the one in its `mix`")
    return dict(zip(mix, map(float, _numbers(list(mix.values()))), strict=True))


def _match_result(data: Mapping[str, Any]) -> MatchResult | None:
    if "match_places" not in data and "match_scores" not in data:
        return None
    scores = _numbers(data["match_scores"]) if "match_scores" in data else None
    return MatchResult(_all(int, data["match_places"]), scores)


def _all(kind: type[T], values: object) -> tuple[T, ...]:
    if not isinstance(values, list) or not set(map(type, values)) <= {kind}:
        raise TypeError(f"{values!r:.60} should hold only values of type {kind.__name__}")
    return tuple(values)


def _numbers(values: object) -> tuple[float, ...]:
    if not isinstance(values, list) or not set(map(type, values)) <= {int, float}:
        raise TypeError(f"{values!r:.60} should hold only numbers")
    return tuple(values)


def _one(kind: type[T], value: object) -> T:
    return _all(kind, [value])[0]


@dataclass(frozen=True)
class Fixture:
    """One match to be played: all that a referee needs to know of the schedule."""

    match: int
    block: int
    rotation: int
    bots: tuple[str, ...]
    deal: str
    secret: bytes
    fixed: tuple[Hands, ...] = ()
    done: tuple[Record, ...] = ()
    """Its games that an interrupted run had finished."""
    pool: int = 0
    """Fixtures with the same one draw on few bots, and so are best played together."""

    @classmethod
    def of(cls, records: Sequence[Record], secret: bytes) -> Self:
        """Return a fixture that deals a match's stored games again."""
        first, deals = records[0], tuple(record.hands for record in records)
        return cls(first.match, first.block, 0, first.bots, first.deal, secret, deals)

    @classmethod
    def friendly(cls, bots: Sequence[str], secret: bytes, *fixed: Hands) -> Self:
        """Return a match outside any schedule."""
        return cls(1, 1, 0, tuple(bots), "friendly", secret, fixed)


@dataclass(frozen=True)
class Notice:
    """Something about a bot that the host should hear at once."""

    bot: str
    topic: str
    text: str


REPLAYED = "replayed"
"""The topic of a notice that the bots of a resumed match have been asked one stored game again."""


class LogTag(NamedTuple):
    """The moment of a match at which a bot printed something."""

    match: int
    number: int
    move: int
    """The move's number, from 1. It is 0 if the bot printed when it heard of the game's end."""
    seat: int


@dataclass(frozen=True)
class Output:
    """What a bot has printed."""

    bot: str
    data: bytes
    remarks: Sequence[tuple[LogTag, bytes]] = ()
    """The parts of it whose moment is known."""


Report: TypeAlias = Record | Notice | Output
