"""What people want to know of a hand: what it is called, and how likely it is to win."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import combinations, islice

from referee.cards import DECK, RANKS, Cards
from referee.chance import Chance
from referee.games.holdem.strength import numbers, rank_of

SHUFFLES = 350
"""Before the flop, each shuffle gives at least six boards. After it, every board is counted."""

_NAMES = (
    *("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("jack", "queen", "king", "ace"),
)


def _several(rank: int) -> str:
    return "sixes" if _NAMES[rank] == "six" else f"{_NAMES[rank]}s"


def _top_of_straight(cards: Iterable[str]) -> int | None:
    held = {RANKS.index(card[0]) for card in cards}
    if len(RANKS) - 1 in held:
        held.add(-1)  # An ace is also low.
    tops = (top for top in held if all(top - step in held for step in range(5)))
    return max(tops, default=None)


def name_of_hand(cards: Cards) -> str:
    """Name the best five of these cards, as in "two pair, kings and fours"."""
    suit, suited = Counter(card[1] for card in cards).most_common(1)[0]
    flush = [card for card in cards if card[1] == suit and suited >= 5]
    counts = Counter(RANKS.index(card[0]) for card in cards)
    first, *others = sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True)
    second = max((rank for rank in others if counts[rank] > 1), default=None)
    if (top := _top_of_straight(flush)) is not None:
        return f"a straight flush to the {_NAMES[top]}"
    if counts[first] == 4:
        return f"four {_several(first)}"
    if counts[first] == 3 and second is not None:
        return f"a full house, {_several(first)} full of {_several(second)}"
    if flush:
        return f"a flush, {_NAMES[max(RANKS.index(card[0]) for card in flush)]} high"
    if (top := _top_of_straight(cards)) is not None:
        return f"a straight to the {_NAMES[top]}"
    if counts[first] == 3:
        return f"three {_several(first)}"
    if second is not None:
        return f"two pair, {_several(first)} and {_several(second)}"
    return f"a pair of {_several(first)}" if counts[first] == 2 else f"{_NAMES[first]} high"


@lru_cache(maxsize=16)
def equities(live: tuple[Cards, ...], folded: Cards, board: Cards) -> Mapping[Cards, float]:
    """Return each live hand's expected share of the pot, if all went to a showdown from here."""
    held, out = {hole: numbers(hole) for hole in live}, numbers(board)
    left = numbers(sorted(set(DECK).difference(board, folded, *live)))
    shuffles = islice(Chance(b"", "equity").samples("boards", left), SHUFFLES)
    to_come: list[Iterable[int]] = (
        list(combinations(left, 5 - len(board)))
        if board
        else [
            order[start : start + 5] for order in shuffles for start in range(0, len(left) - 4, 5)
        ]
    )
    shares = dict.fromkeys(live, 0.0)
    for cards in to_come:
        ranks = {hole: rank_of(*its, *out, *cards) for hole, its in held.items()}
        best = min(ranks.values())
        winners = [hole for hole, rank in ranks.items() if rank == best]
        for hole in winners:
            shares[hole] += 1 / len(winners)
    return {hole: share / len(to_come) for hole, share in shares.items()}
