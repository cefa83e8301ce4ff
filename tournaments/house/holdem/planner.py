"""`planner` at hold'em: weighs its equity against the pot odds."""

import random
from collections.abc import Sequence

from croupier_bot import Choice, Turn
from referee.games.holdem.strength import NUMBERS, numbers, rank_of

SAMPLES = 120


def equity(
    hole: Sequence[int],
    board: Sequence[int],
    rivals: int,
    rng: random.Random,
    samples: int = SAMPLES,
) -> float:
    """Its mean share of the pot against random hands, if nobody folds."""
    left, wanted, share = [c for c in NUMBERS if c not in (*hole, *board)], 5 - len(board), 0.0
    size, done = wanted + 2 * rivals, 0
    while done < samples:
        left.sort(key=lambda _: rng.random())
        for start in range(0, len(left) - size + 1, size):
            full, first = sum([*board, *left[start : start + wanted]]), start + wanted
            mine = rank_of(sum(hole, full))
            others = [rank_of(sum(left[n : n + 2], full)) for n in range(first, start + size, 2)]
            share += (mine <= min(others)) / (1 + others.count(mine))
            done += 1
    return share / done


def against_a_bet(chance: float, odds: float, blinds: float) -> float:
    """Return a hand's equity against someone who has bet.

    Those who bet hold better than random hands, and the more so the larger the pot has grown.
    """
    return float(chance ** (1 + odds * min(blinds / 6, 3)))


def planner(turn: Turn) -> Choice:
    rng, seats, last = random.Random(turn.seed), range(turn.seats), turn.moves[-1]
    rivals = sum(not turn.counter("folded", seat) for seat in seats) - 1
    chance = equity(numbers(turn.hand), numbers(turn.pile), rivals, rng)
    pot, top = turn.counter("pot"), max(turn.counter("bet", seat) for seat in seats)
    owed = min(top - turn.counter("bet", turn.seat), turn.counter("stack", turn.seat))
    odds, even = owed / (pot + owed), 1 / (rivals + 1)
    chance = against_a_bet(chance, odds, pot / int(turn.welcome.rules["big_blind"]))
    strong = chance > even + (1 - even) * (0.3 if owed else 0.2)
    if last.HasField("range") and (strong or (not owed and rng.random() < 0.1 * even)):
        wanted = top + (pot + owed) * 2 // 3
        return last, min(max(wanted, last.range.least), last.range.most)
    return "check" if not owed else "call" if chance > odds else "fold"
