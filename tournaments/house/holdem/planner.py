"""`planner` at hold'em: weighs its equity against the pot odds."""

import random
from collections.abc import Sequence
from functools import lru_cache

from croupier_bot import Choice, Turn
from referee.cards import Cards
from referee.games.holdem.strength import NUMBERS, numbers, rank_of, total_of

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


@lru_cache(maxsize=512)
def _showdowns(board: Cards, rivals: int, count: int) -> list[tuple[list[int], int, int, int]]:
    """Return some endings: the cards used, the whole board, the best rival's rank, and its ties."""
    rng, shown = random.Random(total_of(board)), numbers(board)
    left, wanted = [c for c in NUMBERS if c not in shown], 5 - len(board)
    size, found = wanted + 2 * rivals, list[tuple[list[int], int, int, int]]()
    while len(found) < count:
        left.sort(key=lambda _: rng.random())
        for cards in (left[n : n + size] for n in range(0, len(left) - size + 1, size)):
            full = sum(shown + cards[:wanted])
            ranks = [rank_of(full + cards[n] + cards[n + 1]) for n in range(wanted, size, 2)]
            found.append((cards, full, min(ranks), ranks.count(min(ranks))))
    return found


@lru_cache(maxsize=20_000)
def steady_equity(hole: Cards, board: Cards, rivals: int, samples: int = SAMPLES) -> float:
    """Like `equity`, but always the same for the same cards, so that a stated mix is the truth."""
    (one, other), share, count = numbers(hole), 0.0, 0
    for cards, full, best, ties in _showdowns(board, rivals, samples * (5 + rivals) // 5):
        if one not in cards and other not in cards:
            mine, count = rank_of(full + one + other), count + 1
            share += 1 if mine < best else (mine == best) / (1 + ties)
    return share / count


def against_a_bet(chance: float, odds: float, blinds: float) -> float:
    """Return a hand's equity against someone who has bet.

    Those who bet hold better than random hands, and the more so the larger the pot has grown.
    """
    return float(chance ** (1 + odds * min(blinds / 6, 3)))


def planner(turn: Turn) -> Choice:
    rng, seats, last = random.Random(turn.seed), range(turn.seats), turn.moves[-1]
    rivals = sum(not turn.counter("folded", seat) for seat in seats) - 1
    if turn.welcome.wants_mix:
        board = tuple(turn.pile)  # Every hand begins with no board, so there it can look closer.
        chance = steady_equity(tuple(turn.hand), board, rivals, SAMPLES if board else 2_000)
    else:
        chance = equity(numbers(turn.hand), numbers(turn.pile), rivals, rng)
    pot, top = turn.counter("pot"), max(turn.counter("bet", seat) for seat in seats)
    owed = min(top - turn.counter("bet", turn.seat), turn.counter("stack", turn.seat))
    odds, even = owed / (pot + owed), 1 / (rivals + 1)
    chance = against_a_bet(chance, odds, pot / int(turn.welcome.rules["big_blind"]))
    strong = chance > even + (1 - even) * (0.3 if owed else 0.2)
    if last.HasField("range") and (strong or not owed):
        wanted, bluff = top + (pot + owed) * 2 // 3, 0.1 * even
        bet = f"raise {min(max(wanted, last.range.least), last.range.most)}"
        if not strong and turn.welcome.wants_mix:
            return {"check": 1 - bluff, bet: bluff}
        if strong or rng.random() < bluff:
            return bet
    return "check" if not owed else "call" if chance > odds else "fold"
