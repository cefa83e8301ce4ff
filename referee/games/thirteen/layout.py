"""What the table sees and hears in Thirteen. Whatever recurs on every turn is made once."""

from collections.abc import Sequence
from functools import cache, lru_cache

from referee.cards import Cards
from referee.game import NOBODY, Counter, Event, Pile
from referee.games.thirteen.combinations import cards_of

_FACE_DOWN = [[Pile("hand", seat, size) for size in range(53)] for seat in range(4)]


@cache
def clockwise(seats: int) -> list[tuple[int, ...]]:
    """For each seat: the others, from its left."""
    return [tuple((seat + step) % seats for step in range(1, seats)) for seat in range(seats)]


def hands(masks: Sequence[int], viewer: int) -> list[Pile]:
    """Face down, but for the viewer's own."""
    piles = [_FACE_DOWN[seat][mask.bit_count()] for seat, mask in enumerate(masks)]
    if viewer != NOBODY:
        piles[viewer] = Pile("hand", viewer, piles[viewer].size, cards_of(masks[viewer]))
    return piles


@lru_cache(maxsize=20_000)
def pile(owner: int, cards: Cards) -> Pile:
    return Pile("pile", owner if cards else NOBODY, len(cards), cards)


@cache
def aside(dealt: int) -> tuple[Pile, ...]:
    return (Pile("aside", NOBODY, 52 - dealt),) if dealt < 52 else ()


@cache
def passed(seats: tuple[int, ...]) -> tuple[Counter, ...]:
    return tuple(Counter("passed", seat, 1) for seat in sorted(seats))


@cache
def passes(seat: int) -> Event:
    return Event("pass", seat)


@lru_cache(maxsize=20_000)
def plays(seat: int, cards: Cards) -> Event:
    return Event("play", seat, cards, public=True)


@cache
def scratched(leader: int) -> Event:
    return Event("scratch", leader)
