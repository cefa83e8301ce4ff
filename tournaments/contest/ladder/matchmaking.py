"""Chooses who plays next on the ladder. Most games go to bots whose ratings are least sure."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

POOL = 8
"""Tables are drawn from a few bots at a time, since each needs a process."""

_UNKNOWN = 400.0


@dataclass(frozen=True)
class Candidate:
    name: str
    elo: float = 1500
    margin: float = _UNKNOWN
    games: int = 0
    slow: bool = False
    family: str = ""
    """The version's entrant. Two bots of one entrant could show each other their hands."""

    @property
    def need(self) -> float:
        """Its rating's variance. A bound stays wide for ever, so games played cap it too."""
        return min(self.margin, _UNKNOWN, 2 * _UNKNOWN / max(self.games, 1) ** 0.5) ** 2 + 1


def count_families(candidates: Iterable[Candidate]) -> int:
    return len({each.family or each.name for each in candidates})


def _draw(
    rng: random.Random, among: Sequence[Candidate], weights: Sequence[float], count: int
) -> list[Candidate]:
    """Return a weighted sample without replacement, and with no two of one family."""
    keys = [rng.expovariate(weight) for weight in weights]
    drawn: dict[str, Candidate] = {}
    for index in sorted(range(len(among)), key=keys.__getitem__):
        drawn.setdefault(among[index].family or among[index].name, among[index])
    return list(drawn.values())[:count]


def choose_pool(rng: random.Random, candidates: Sequence[Candidate], seats: int) -> list[str]:
    """Choose half of a pool by need, and the other half from quick bots of about their strength."""
    size = max(POOL, seats + 2)
    needy = _draw(rng, candidates, [each.need**2 for each in candidates], size // 2)
    rest = [each for each in candidates if each not in needy]
    weights = [
        (0.1 if each.slow else 1)
        / (1 + min(abs(each.elo - other.elo) for other in needy) / 200) ** 2
        for each in rest
    ]
    return [each.name for each in (*needy, *_draw(rng, rest, weights, size - len(needy)))]


def choose_group(rng: random.Random, free: Sequence[Candidate], seats: int) -> list[str]:
    """Choose the bots for one table, in a random order.

    A bot with no games yet is not kept waiting by slow ones.
    """
    hurried = any(not each.games for each in free)
    weights = [each.need * (1e-6 if hurried and each.slow and each.games else 1) for each in free]
    group = _draw(rng, free, weights, seats)
    rng.shuffle(group)
    return [each.name for each in group]
