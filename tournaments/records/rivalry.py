"""Finds the deals on which two bots differed most."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from referee.engine.records import Record

GAMES = 2_000
SHOWN = 5


class Contrast(NamedTuple):
    """How two bots fared with one deal. With rotations, it is the games where each had the seat."""

    gap: float
    ours: Record
    theirs: Record


@dataclass(frozen=True)
class Rivalry:
    same_seats: bool
    best: Sequence[Contrast]
    worst: Sequence[Contrast]

    @classmethod
    def of(cls, records: Sequence[Record], bot: str, rival: str, by_scores: bool) -> Self:
        def value(record: Record, name: str) -> float:
            seat = record.bots.index(name)
            return record.scores[seat] if by_scores and record.scores else -record.places[seat]

        held: dict[tuple[str, int, int], dict[str, Record]] = defaultdict(dict)
        for record in records:
            for name in (bot, rival):
                held[record.deal, record.number, record.bots.index(name)][name] = record
        twins = [(each[bot], each[rival]) for each in held.values() if len(each) == 2]
        pairs = twins or [(record, record) for record in records]
        contrasts = [Contrast(value(a, bot) - value(b, rival), a, b) for a, b in pairs]
        # Two seats of one deal tell the same story, so it is listed once.
        once = {
            (c.ours.deal, c.ours.number): c for c in sorted(contrasts, key=lambda c: abs(c.gap))
        }
        ranked = sorted(once.values(), key=lambda contrast: -contrast.gap)
        return cls(
            bool(twins),
            [each for each in ranked[:SHOWN] if each.gap > 0],
            [each for each in ranked[::-1][:SHOWN] if each.gap < 0],
        )
