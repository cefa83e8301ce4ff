"""Deals hidden cards out at random, to the holders that could have them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from referee.cards import Card
from referee.game import RandomSource

T = TypeVar("T")


def mixed(items: Iterable[T], rng: RandomSource) -> list[T]:
    """Return the items in a random order.

    It uses only `random()`, which alone is promised to repeat across versions of Python.
    """
    return sorted(items, key=partial(next, iter(rng.random, None)))  # Each gets the next draw.


def deal_out(
    holders: Mapping[Card, int], sizes: Sequence[int], rng: RandomSource
) -> list[list[Card]]:
    """`holders` has, for each card, a bit for each of the holders that could have it.

    A card goes to a holder in proportion to the room that it has left, as far as the rest then fit.
    """
    hands: list[list[Card]] = [[] for _ in sizes]
    room, anyone = list(sizes), sum(1 << holder for holder, size in enumerate(sizes) if size)
    cards = sorted(mixed(holders, rng), key=lambda card: (holders[card] & anyone).bit_count())
    bound = [card for card in cards if holders[card] & anyone != anyone]
    waiting = Counter(holders[card] & anyone for card in bound)
    for card in bound:
        waiting[allowed := holders[card] & anyone] -= 1
        options = [holder for holder in range(len(room)) if allowed >> holder & 1 and room[holder]]
        while True:
            lot = rng.random() * sum([room[holder] for holder in options])
            holder = next(each for each in options if (lot := lot - room[each]) < 0)
            room[holder] -= 1
            if len(options) == 1 or _fit(waiting, room):
                break
            room[holder] += 1
            options.remove(holder)
        hands[holder].append(card)
    start = len(bound)
    for hand, size in zip(hands, room, strict=True):
        hand += cards[start : start + size]
        start += size
    return hands


def _fit(waiting: Counter[int], room: Sequence[int]) -> bool:
    """Say whether the cards can be dealt.

    By Hall's condition, no set of holders may be wanted by more cards than it has room for.
    """
    wanted = [(allowed, count) for allowed, count in waiting.items() if count]
    groups = {0}
    for allowed, _ in wanted:
        groups |= {group | allowed for group in groups}
    return all(
        sum([count for allowed, count in wanted if not allowed & ~group])
        <= sum([size for holder, size in enumerate(room) if group >> holder & 1])
        for group in groups
    )
