"""Samples of Thirteen that favour the hands which explain how their holders have played."""

import random
from collections.abc import Iterator, Sequence

from referee.game import HIDDEN, Event
from referee.games.thirteen.combinations import BIT, ChopRules, cards_of, mask_of
from referee.games.thirteen.state import ThirteenState
from referee.simulation import Beliefs, Simulation
from tournaments.house.thirteen.tactics import CHOICES

SURPRISE = 0.02
"""How likely a move is if `planner` would not have made it, against one that it would."""
_WARM_UP = 120
_STEPS = 5

Choices = list[tuple[int, int, int]]
"""For each of a seat's moves: the pile, the smallest other hand, and what it played."""


def _choices(events: Sequence[Event], seats: int) -> list[Choices]:
    sizes, pile = [len(deal.cards) for deal in events[:seats]], 0
    made: list[Choices] = [[] for _ in range(seats + 1)]  # The last holds the cards set aside.
    for event in events:
        if event.kind == "scratch":
            pile = 0
        elif event.kind in ("play", "pass"):
            nearest = min(size for other, size in enumerate(sizes) if size and other != event.seat)
            made[event.seat].append((pile, min(nearest, 4), mask_of(event.cards)))
            pile = mask_of(event.cards) or pile
            sizes[event.seat] -= len(event.cards)
    return made


def _surprises(made: Choices, hand: int, chops: ChopRules, most: int) -> int:
    """Return how many of those moves this hand does not explain. It stops counting past `most`."""
    count = 0
    for pile, nearest, played in reversed(made):
        hand |= played
        count += CHOICES[hand, pile, nearest, chops, False] != played
        if count > most:
            break
    return count


def likely_samples(beliefs: Beliefs, rng: random.Random) -> Iterator[Simulation]:
    """Yield samples without end, from a Metropolis walk that exchanges hidden cards."""
    start, seen, chance = beliefs.sample(rng), beliefs.seen, rng.random
    state = start.state
    assert isinstance(state, ThirteenState)
    if any(counter.name == "owed" for counter in seen.view.counters):
        while True:  # Nothing has been played yet.
            yield beliefs.sample(rng)
    made, chops = _choices(seen.events, seen.seats), state.chops
    placed = mask_of({card for event in seen.events for card in event.cards} - {HIDDEN})
    hands = [*state.hands, 2**52 - 1 & ~sum(state.hands) & ~placed]
    loose = [(seat, BIT[c]) for seat, hand in enumerate(hands) for c in cards_of(hand & ~placed)]
    owners, cards = [seat for seat, _ in loose], [bit for _, bit in loose]
    held = len(owners) - hands[-1].bit_count()
    odd = [_surprises(*each, chops, 99) for each in zip(made, hands, strict=True)]

    def step() -> None:
        """Try to exchange up to three cards between two holders."""
        one, other = owners[int(chance() * held)], owners[int(chance() * len(cards))]
        if one == other:
            return
        places: dict[int, int] = {}
        for _ in range(1 + int(3 * chance())):
            here, there = (owners.index(s) + int(chance() * owners.count(s)) for s in (one, other))
            if here not in places and there not in places:
                places |= {here: cards[there], there: cards[here]}
        moved, luck, allowed = sum(places.values()), chance(), odd[one] + odd[other]
        allowed += (luck < SURPRISE) + (luck < SURPRISE**2)
        first = _surprises(made[one], hands[one] ^ moved, chops, allowed)
        second = _surprises(made[other], hands[other] ^ moved, chops, allowed - first)
        if first + second <= allowed:
            hands[one], hands[other] = hands[one] ^ moved, hands[other] ^ moved
            odd[one], odd[other] = first, second
            for place, bit in places.items():
                cards[place] = bit

    steps = _WARM_UP
    while True:
        for _ in range(steps if held else 0):
            step()
        steps, sample = _STEPS, start.clone()
        assert isinstance(sample.state, ThirteenState)
        sample.state.suppose(hands[:-1])
        yield sample
