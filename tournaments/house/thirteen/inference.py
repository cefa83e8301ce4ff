"""Samples of Thirteen that favour the hands which explain how their holders have played.

They come from a Metropolis walk that exchanges hidden cards. Its steps are kernels.
"""

import random
from collections.abc import Iterator

from referee.game import HIDDEN, Seen
from referee.games.thirteen.combinations import mask_of
from referee.games.thirteen.state import ThirteenState
from referee.integers import Ints, any_card, ints, new_dice, roll
from referee.simulation import Beliefs, Simulation
from tournaments.house.thirteen.plans import own_memo
from tournaments.house.thirteen.tactics import choose

SURPRISE = 50
"""A move that `planner` would not have made is so many times less likely than one that it would."""
_WARM_UP = 120
_STEPS = 5

# A walk is an array. It begins with five holders' cards, the last being those set aside. Each move
# that a seat has made is then three numbers: the pile, the smallest other hand, and its cards.
_SURPRISES, _FIRST_MOVE, _LOOSE, _CHOPS, _DUE, _MOVES = 5, 10, 16, 17, 18, 19


def _surprises(walk: Ints, holder: int, hand: int, most: int, memo: Ints) -> int:
    """Return how many of its moves this hand does not explain. It stops counting past `most`."""
    count, at = 0, walk[_FIRST_MOVE + holder + 1]
    while at > walk[_FIRST_MOVE + holder] and count <= most:
        at -= 3
        hand |= walk[at + 2]
        count += choose(hand, walk[at], walk[at + 1], walk[_CHOPS], 0, memo) != walk[at + 2]
    return count


def _holder_of(walk: Ints, card: int) -> int:
    holder = 0
    while not walk[holder] & card:
        holder += 1
    return holder


def _step(walk: Ints, dice: Ints, memo: Ints) -> None:
    """Try to exchange up to three cards between two holders."""
    loose, moved = walk[_LOOSE], 0
    one = _holder_of(walk, any_card(loose & ~walk[4], dice))
    other = _holder_of(walk, any_card(loose, dice))
    if one == other:
        return
    for _ in range(1 + roll(dice, 3)):
        pair = any_card(walk[one] & loose, dice) | any_card(walk[other] & loose, dice)
        moved |= 0 if moved & pair else pair
    luck = roll(dice, SURPRISE * SURPRISE)
    allowed = walk[_SURPRISES + one] + walk[_SURPRISES + other] + (luck < SURPRISE) + (luck < 1)
    first = _surprises(walk, one, walk[one] ^ moved, allowed, memo)
    second = _surprises(walk, other, walk[other] ^ moved, allowed - first, memo)
    if first + second <= allowed:
        walk[one], walk[other] = walk[one] ^ moved, walk[other] ^ moved
        walk[_SURPRISES + one], walk[_SURPRISES + other] = first, second


def next_sample(walk: Ints, dice: Ints, memo: Ints) -> None:
    """Walk on, so that the array begins with other hands."""
    if walk[_DUE] == _WARM_UP:
        for holder in range(4):
            walk[_SURPRISES + holder] = _surprises(walk, holder, walk[holder], 99, memo)
    for _ in range(walk[_DUE] if walk[_LOOSE] & ~walk[4] else 0):
        _step(walk, dice, memo)
    walk[_DUE] = _STEPS


def new_walk(state: ThirteenState, seen: Seen | None, infers: bool = True) -> Ints:
    """Begin a walk from one sample. With nothing `seen`, the hands stay as they are."""
    events, made = seen.events if seen else (), [list[int]() for _ in range(5)]
    sizes, pile = [len(deal.cards) for deal in events[: len(state.hands)]], 0
    for event in events if infers else ():
        if event.kind == "scratch":
            pile = 0
        elif event.kind in ("play", "pass"):
            nearest = min(size for other, size in enumerate(sizes) if size and other != event.seat)
            made[event.seat] += pile, nearest, (played := mask_of(event.cards))
            pile = played or pile
            sizes[event.seat] -= len(event.cards)
    placed = mask_of({card for event in events for card in event.cards} - {HIDDEN})
    loose = 2**52 - 1 & ~placed if seen else 0
    hands = [*state.hands, 0, 0][:4]
    starts = [_MOVES + sum(map(len, made[:holder])) for holder in range(6)]
    fixed = [*hands, loose & ~sum(hands), *[0] * 5, *starts, loose, state.chops.as_number, _WARM_UP]
    return ints([*fixed, *(number for moves in made for number in moves)])


def likely_samples(beliefs: Beliefs, rng: random.Random) -> Iterator[Simulation]:
    start, dice = beliefs.sample(rng), new_dice(rng.random())
    assert isinstance(start.state, ThirteenState)
    while start.state.is_giving:  # Nothing has been played yet.
        yield beliefs.sample(rng)
    walk = new_walk(start.state, beliefs.seen)
    while True:
        next_sample(walk, dice, own_memo())
        sample = start.clone()
        assert isinstance(sample.state, ThirteenState)
        sample.state.suppose(walk[: sample.ruleset.seats])
        yield sample
