"""The brackets of a single and a double knock-out.

Each is a generator. It yields a round's tables, is sent each table's bots in their finishing order,
and returns the finishing order of the whole. Stored tournaments are verified against these, so they
can never change.
"""

from collections.abc import Generator, Sequence
from typing import NamedTuple, TypeAlias

from tournaments.model.formats import knockout_rounds


class Pairing(NamedTuple):
    title: str
    """The name of its round."""
    bots: tuple[str, ...]
    going_on: int = 1
    """How many of them win."""


Bracket: TypeAlias = Generator[list[Pairing], list[list[str]], list[str]]

_TITLES = ("Final", "Semi-finals", "Quarter-finals")


def bracket(seeds: Sequence[str], size: int, lives: int) -> Bracket:
    return single(seeds, size) if lives == 1 else double(seeds)


def single(seeds: Sequence[str], size: int) -> Bracket:
    places, out = list(seeds), list[str]()
    rounds = list(knockout_rounds(len(seeds), size))
    for number, (tables, leaving) in enumerate(rounds, 1):
        to_come = len(rounds) - number
        title = _TITLES[to_come] if to_come < len(_TITLES) else f"Round {number}"
        pairings = [
            Pairing(title, bots, size - (leaving + index) // tables)
            for index, bots in enumerate(_spread(places, tables, size))
        ]
        places, losers = _after(places, pairings, (yield pairings))
        out = sorted(losers, key=lambda bot: (losers[bot], seeds.index(bot))) + out
    return places + out


def double(seeds: Sequence[str]) -> Bracket:
    """A bot is out when it has lost two ties."""
    unbeaten, beaten, out = list(seeds), list[str](), list[str]()
    met: set[frozenset[str]] = set()
    upper_rounds, number = list(knockout_rounds(len(seeds), 2)), 0
    while len(unbeaten) > 1 or len(beaten) > 1:
        tables, number = upper_rounds[number][0] if len(unbeaten) > 1 else 0, number + 1
        upper = [Pairing(f"Winners' round {number}", bots) for bots in _spread(unbeaten, tables, 2)]
        lower = [Pairing(f"Losers' round {number - 1}", bots) for bots in _fresh_pairs(beaten, met)]
        orders = yield upper + lower
        met.update(frozenset(each.bots) for each in upper + lower)
        unbeaten, dropped = _after(unbeaten, upper, orders[: len(upper)])
        beaten, gone = _after(beaten, lower, orders[len(upper) :])
        beaten, out = [*dropped, *beaten], sorted(gone, key=seeds.index) + out
    finalists = *unbeaten, *beaten
    (order,) = yield [Pairing("Final", finalists)]
    if order[0] in beaten:
        (order,) = yield [Pairing("Deciding final", finalists)]
    return order + out


def _spread(places: Sequence[str], tables: int, size: int) -> list[tuple[str, ...]]:
    """Seat the last of the bots, to and fro across the tables, so that the best meet the worst."""
    playing = places[len(places) - tables * size :]
    rows = [playing[row * tables : (row + 1) * tables] for row in range(size)]
    return list(
        zip(*(row[::-1] if index % 2 else row for index, row in enumerate(rows)), strict=True)
    )


def _fresh_pairs(bots: Sequence[str], met: set[frozenset[str]]) -> list[tuple[str, ...]]:
    """Pair each bot with the last that it has not met. With an odd number, the first sits out."""
    left, pairs = list(bots[len(bots) % 2 :]), list[tuple[str, ...]]()
    while left:
        first = left.pop(0)
        rival = next(
            (bot for bot in reversed(left) if frozenset((first, bot)) not in met), left[-1]
        )
        left.remove(rival)
        pairs.append((first, rival))
    return pairs


def _after(
    places: Sequence[str], pairings: Sequence[Pairing], orders: Sequence[Sequence[str]]
) -> tuple[list[str], dict[str, int]]:
    """Return who goes on, and each loser's place at its table.

    Winners take over the best places in the bracket that their table held.
    """
    holder, losers = {bot: bot for bot in places}, dict[str, int]()
    for pairing, order in zip(pairings, orders, strict=True):
        holder |= dict(zip(pairing.bots, order, strict=True))
        losers |= {bot: place for place, bot in enumerate(order) if place >= pairing.going_on}
    return [holder[bot] for bot in places if holder[bot] not in losers], losers
