"""A game of Thirteen that agrees with all that one seat has seen, or with a chosen position."""

from collections.abc import Sequence
from itertools import islice

from referee.cards import Card
from referee.game import (
    HIDDEN,
    NOBODY,
    Arrangement,
    Event,
    Move,
    Position,
    RandomSource,
    Rules,
    Seen,
)
from referee.games.sampling import deal_out, mixed
from referee.games.thirteen.combinations import BIT, COMBINATION, NAMED, ORDER, cards_of, mask_of
from referee.games.thirteen.state import PASS, CarryOver, ThirteenState
from referee.games.thirteen.tribute import Debt


def imagine(
    kind: type[ThirteenState], rules: Rules, seen: Seen, rng: RandomSource
) -> tuple[ThirteenState, list[Move]] | None:
    """Deal the hands as they were after any tribute, and then take the tribute back."""
    exchanges = [event for event in seen.events if event.kind in ("tribute", "give")]
    plays = [event for event in seen.events if event.kind in ("play", "pass")]
    hands, gifts = _hands_after(seen, exchanges, plays, rng), []
    for event in reversed(exchanges):
        giver, taker, card = event.seat, event.target, event.cards[0]
        options = cards_of(hands[taker])
        if event.kind == "tribute":  # It was the giver's highest card.
            options = tuple(each for each in options if BIT[each] > hands[giver])
        if card == HIDDEN and options:
            # Often only the highest card, given back, lets the tribute have been paid.
            top = event.kind == "give" and rng.random() < 0.3
            card = options[-1] if top else mixed(options, rng)[0]
        if card not in options:
            return None
        hands[giver], hands[taker] = hands[giver] | BIT[card], hands[taker] ^ BIT[card]
        gifts += [Move(f"give {card}", (card,), "give")] * (event.kind == "give")
    if hands[seen.seat] != mask_of(seen.events[seen.seat].cards):
        return None
    legacy = None if seen.number == 1 else CarryOver(_leader(seen, plays), _debts(exchanges))
    state = kind(tuple(map(cards_of, hands)), rules, legacy)
    if state.to_move == NOBODY:  # That deal would have been won at once.
        return None
    moves = [COMBINATION[mask_of(event.cards)].move if event.cards else PASS for event in plays]
    return state, gifts[::-1] + moves


def _hands_after(
    seen: Seen, exchanges: Sequence[Event], plays: Sequence[Event], rng: RandomSource
) -> list[int]:
    held = {pile.owner: pile for pile in seen.view.piles if pile.name == "hand"}
    hands, aside = [0] * seen.seats, 1 << seen.seats  # The cards set aside are one more holder.
    hands[seen.seat] = mask_of(held[seen.seat].cards)
    for event in plays:
        hands[event.seat] |= mask_of(event.cards)
    holders: dict[Card, int] = dict.fromkeys(cards_of(2**52 - 1 - sum(hands)), 2 * aside - 1)
    for event in exchanges:
        giver, taker, card = 1 << event.seat, 1 << event.target, event.cards[0]
        for each in holders:
            if card == HIDDEN:
                holders[each] |= taker if holders[each] & giver else 0
            elif each == card:
                holders[each] = taker
            elif event.kind == "tribute" and BIT[each] > BIT[card]:
                holders[each] &= ~giver
    if seen.number == 1:  # The lowest card dealt opens the match.
        lowest = plays[0].cards[0] if plays else held[seen.seat].cards[0]
        holders |= dict.fromkeys(ORDER[: ORDER.index(lowest)], aside)
    sizes = [held[seat].size * (seat != seen.seat) for seat in range(seen.seats)]
    dealt = deal_out(holders, [*sizes, len(holders) - sum(sizes)], rng)
    return [hand | mask_of(cards) for hand, cards in zip(hands, dealt, strict=False)]


def _leader(seen: Seen, plays: Sequence[Event]) -> int:
    """Return the seat that leads this game.

    A seat that is giving cards back may not have heard who won the game before.
    """
    if plays or not any(counter.name == "owed" for counter in seen.view.counters):
        return plays[0].seat if plays else seen.seat
    return next((e.seat for e in seen.previous if e.kind == "out" and e.value == 1), seen.seat)


def _debts(exchanges: Sequence[Event]) -> list[Debt]:
    debts: list[Debt] = []
    for before, event in zip([None, *exchanges], exchanges, strict=False):
        if event.kind == "tribute":
            earlier = debts.pop().debtors if before and before.kind == "tribute" else ()
            debts.append(Debt(event.target, (*earlier, event.seat)))
    return debts


def arrange(
    kind: type[ThirteenState], rules: Rules, seats: int, position: Position, rng: RandomSource
) -> Arrangement:
    """Deal short hands for a match's second game, in which any seat can lead anything.

    The last seat leads the pile. Each rival then holds as many cards as the chosen hand, or as fit.
    """
    hand, pile = cards_of(mask_of(position.hand)), cards_of(mask_of(position.pile))
    if position.after:
        raise ValueError("in Thirteen the pile is the only earlier move that can be chosen")
    if len(hand) > 13:
        raise ValueError(f"a hand has at most 13 cards, and this one has {len(hand)}")
    if pile and not NAMED[" ".join(pile)]:
        raise ValueError(f"{' '.join(pile)} is not a single, a pair, a triple, a run or a chop")
    left = iter(mixed((card for card in ORDER if card not in hand + pile), rng))
    hands = [hand, *(tuple(islice(left, len(hand))) for _ in range(seats - 2))]
    hands.append(pile + tuple(islice(left, min(len(hand), 13 - len(pile)))))
    dealt = tuple(cards_of(mask_of(cards)) for cards in hands)
    state = kind(dealt, {**rules, "instant_wins": False}, CarryOver(seats - 1 if pile else 0, ()))
    return Arrangement(state, [" ".join(pile)] if pile else [], number=2)
