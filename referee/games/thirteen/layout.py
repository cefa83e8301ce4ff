"""What the table sees and hears in Thirteen. Whatever recurs on every turn is made once."""

from collections.abc import Sequence
from functools import cache
from operator import getitem

from referee.cards import Cards
from referee.game import NO_VALUE, NOBODY, Counter, Event, Pile, View
from referee.games.thirteen.combinations import cards_of

_FACE_DOWN = [[Pile("hand", seat, size) for size in range(53)] for seat in range(4)]
_NO_PILE = Pile("pile", NOBODY, 0)
_new = tuple.__new__  # It takes half the time of a named tuple's own constructor.


@cache
def clockwise(seats: int) -> list[tuple[int, ...]]:
    """For each seat, return the others in order from its left."""
    return [tuple((seat + step) % seats for step in range(1, seats)) for seat in range(seats)]


def view(
    masks: Sequence[int],
    viewer: int,
    owner: int,
    pile: Cards,
    played: Cards,
    rest: Sequence[Pile],
    counters: Sequence[Counter],
) -> View:
    """The hands are face down, but for the viewer's own."""
    piles = [
        *map(getitem, _FACE_DOWN, map(int.bit_count, masks)),
        _new(Pile, ("pile", owner, len(pile), pile)) if pile else _NO_PILE,
        _new(Pile, ("played", NOBODY, len(played), played)),
        *rest,
    ]
    if viewer != NOBODY:
        hand = cards_of(masks[viewer])
        piles[viewer] = _new(Pile, ("hand", viewer, len(hand), hand))
    return _new(View, (piles, counters))


def with_hand_shown(seen: View, seat: int, masks: Sequence[int]) -> View:
    piles = list(seen.piles)
    piles[seat] = piles[seat]._replace(cards=cards_of(masks[seat]))
    return seen._replace(piles=piles)


@cache
def aside(dealt: int) -> tuple[Pile, ...]:
    return (Pile("aside", NOBODY, 52 - dealt),) if dealt < 52 else ()


@cache
def passed(seats: tuple[int, ...]) -> tuple[Counter, ...]:
    return tuple(Counter("passed", seat, 1) for seat in sorted(seats))


@cache
def passes(seat: int) -> Event:
    return Event("pass", seat)


def plays(seat: int, cards: Cards) -> Event:
    return _new(Event, ("play", seat, cards, NOBODY, NO_VALUE, True, ()))


@cache
def scratched(leader: int) -> Event:
    return Event("scratch", leader)
