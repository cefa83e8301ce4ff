"""The options, read once."""

from functools import lru_cache
from typing import NamedTuple

from referee.game import Rules

MOST_CHIPS = 100_000_000
LIMIT_RAISES = 4


class Stakes(NamedTuple):
    limit: bool
    stacks: tuple[int, ...]
    """Each seat's chips at the start of a hand."""
    small_blind: int
    big_blind: int
    ante: int
    preflop_raises: int

    def bet(self, street: int) -> int:
        """Return the least that a raise adds. In limit it is also the most."""
        return self.big_blind * (2 if self.limit and street >= 2 else 1)

    def most_raises(self, street: int) -> int | None:
        return (LIMIT_RAISES if street else self.preflop_raises) if self.limit else None

    def at_risk(self, seat: int) -> int:
        capped = self.ante + self.big_blind * (1 + self.preflop_raises + 5 * LIMIT_RAISES)
        return min(self.stacks[seat], capped) if self.limit else self.stacks[seat]


def listed_stacks(rules: Rules) -> list[str]:
    return str(rules["stacks"]).replace(",", " ").split()


def stakes_of(rules: Rules, seats: int) -> Stakes:
    return _read(tuple(rules.items()), seats)


@lru_cache(maxsize=64)
def _read(items: tuple[tuple[str, bool | int | float | str], ...], seats: int) -> Stakes:
    rules = dict(items)
    small, big, ante = (int(rules[name]) for name in ("small_blind", "big_blind", "ante"))
    words = listed_stacks(rules) or [str(rules["stack"])] * seats
    if len(words) != seats or not all(w.isascii() and w.isdigit() and len(w) < 10 for w in words):
        raise ValueError(f"`stacks` must be {seats} whole numbers, one for each seat")
    stacks = tuple(map(int, words))
    if not all(ante < stack <= MOST_CHIPS for stack in stacks):
        raise ValueError(f"each stack must be more than the ante, and at most {MOST_CHIPS:,}")
    if small > big:
        raise ValueError(f"the small blind ({small}) is more than the big blind ({big})")
    return Stakes(
        rules["betting"] == "limit", stacks, small, big, ante, int(rules["preflop_raises"])
    )
