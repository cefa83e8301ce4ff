"""What people want to know of a hand: what it is called, and how likely it is to win."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import combinations, islice

from referee.cards import DECK, Cards
from referee.chance import Chance
from referee.games.holdem.strength import Kind, best_hand, numbers, rank_of, total_of

SHUFFLES = 350
"""Before the flop, each shuffle gives at least six boards. After it, every board is counted."""

_NAMES = (
    *("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("jack", "queen", "king", "ace"),
)
_WORDS = {
    Kind.STRAIGHT_FLUSH: "a straight flush to the {top}",
    Kind.FOUR: "four {}",
    Kind.FULL_HOUSE: "a full house, {} full of {}",
    Kind.FLUSH: "a flush, {top} high",
    Kind.STRAIGHT: "a straight to the {top}",
    Kind.THREE: "three {}",
    Kind.TWO_PAIR: "two pair, {} and {}",
    Kind.PAIR: "a pair of {}",
    Kind.HIGH_CARD: "{top} high",
}


def _several(rank: int) -> str:
    return "sixes" if _NAMES[rank] == "six" else f"{_NAMES[rank]}s"


def name_of_hand(cards: Cards) -> str:
    """Name the best five of these cards, as in "two pair, kings and fours"."""
    kind, ranks = best_hand(total_of(cards))
    return _WORDS[kind].format(*map(_several, ranks), top=_NAMES[ranks[0]])


@lru_cache(maxsize=16)
def equities(live: tuple[Cards, ...], folded: Cards, board: Cards) -> Mapping[Cards, float]:
    """Return each live hand's expected share of the pot, if all went to a showdown from here."""
    held = {hole: total_of(hole + board) for hole in live}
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
    for more in map(sum, to_come):
        ranks = {hole: rank_of(its + more) for hole, its in held.items()}
        best = min(ranks.values())
        winners = [hole for hole, rank in ranks.items() if rank == best]
        for hole in winners:
            shares[hole] += 1 / len(winners)
    return {hole: share / len(to_come) for hole, share in shares.items()}
