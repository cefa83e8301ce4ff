"""Guesses the hidden hands, favouring those that explain how their holders have played."""

import random
from collections.abc import Iterable, Iterator

from croupier_bot import Event, Turn
from referee.games.thirteen.combinations import BIT, mask_of
from tournaments.house.thirteen.playout import CHOICES

SURPRISE = 0.02
"""How likely a move is if `planner` would not have made it, against one that it would."""
_WARM_UP = 120
_STEPS = 5


class Observer:
    """What one seat has seen of one game."""

    def __init__(self) -> None:
        self._sizes: dict[int, int] = {}
        self._pile = 0
        self._moves: dict[int, list[tuple[int, int, int]]] = {}
        """For each seat: the pile, the smallest other hand, and what it played."""
        self._known: dict[str, int] = {}
        """Cards seen to change hands as tribute, and who got them."""

    def watch(self, events: Iterable[Event]) -> None:
        for event in events:
            seat = event.seat
            if event.kind == "deal":
                self._sizes[seat], self._moves[seat] = event.size, []
            elif event.kind == "scratch":
                self._pile = 0
            elif event.kind in ("play", "pass"):
                nearest = min(size for other, size in self._sizes.items() if size and other != seat)
                self._moves[seat].append((self._pile, min(nearest, 4), mask_of(event.cards)))
                self._pile = mask_of(event.cards) or self._pile
                self._sizes[seat] -= event.size
            elif event.kind in ("tribute", "give"):
                if not event.cards:  # Any card that the giver was known to hold may have moved.
                    self._known = {card: s for card, s in self._known.items() if s != seat}
                self._known.update(dict.fromkeys(event.cards, event.target))

    def _surprises(self, seat: int, hand: int, twos_only: bool, most: int) -> int:
        """How many of its moves this hand does not explain. It stops counting past `most`."""
        count = 0
        for pile, nearest, played in reversed(self._moves.get(seat, ())):
            hand |= played
            count += CHOICES[hand, pile, nearest, twos_only, False] != played
            if count > most:
                break
        return count

    def guesses(self, turn: Turn, twos_only: bool) -> Iterator[list[int]]:
        """Hands by seat, without end, from a Metropolis walk that exchanges hidden cards."""
        # Of its methods, only `random` is promised to repeat across Python versions.
        chance = random.Random(turn.seed).random
        hands = [0] * (turn.seats + 1)  # The last holds the cards that are set aside.
        hands[turn.seat] = mask_of(turn.hand)
        for card in self._known.keys() & turn.unseen:
            hands[self._known[card]] |= BIT[card]
        cards = sorted(
            (BIT[c] for c in turn.unseen if c not in self._known), key=lambda _: chance()
        )
        owners = [
            s for s, size in enumerate(turn.hand_sizes) for _ in range(size - hands[s].bit_count())
        ]
        held = len(owners)
        owners += [turn.seats] * (len(cards) - held)
        for owner, bit in zip(owners, cards, strict=True):
            hands[owner] |= bit
        odd = [self._surprises(seat, hand, twos_only, 99) for seat, hand in enumerate(hands)]

        def step() -> None:
            """Try to exchange up to three cards between two holders."""
            one, other = owners[int(chance() * held)], owners[int(chance() * len(cards))]
            if one == other:
                return
            places: dict[int, int] = {}
            for _ in range(1 + int(3 * chance())):
                here, there = (
                    owners.index(s) + int(chance() * owners.count(s)) for s in (one, other)
                )
                if here not in places and there not in places:
                    places |= {here: cards[there], there: cards[here]}
            moved, luck, allowed = sum(places.values()), chance(), odd[one] + odd[other]
            allowed += (luck < SURPRISE) + (luck < SURPRISE**2)
            first = self._surprises(one, hands[one] ^ moved, twos_only, allowed)
            second = self._surprises(other, hands[other] ^ moved, twos_only, allowed - first)
            if first + second <= allowed:
                hands[one], hands[other] = hands[one] ^ moved, hands[other] ^ moved
                odd[one], odd[other] = first, second
                for place, bit in places.items():
                    cards[place] = bit

        steps = _WARM_UP
        while True:
            for _ in range(steps if held else 0):
                step()
            steps = _STEPS
            yield hands[:-1]
