"""`planner` at Spades: counts its sure tricks, takes what its side needs, and covers a nil."""

from collections.abc import Collection, Sequence

from croupier_bot import Turn
from referee.cards import RANKS, SUITS, Card
from referee.games.tricks import RANK, SEATS, best_of
from tournaments.house.simple import lowest

_rank = RANK.__getitem__


def planner(turn: Turn) -> int:
    if not turn.message.sides:  # A plug-in's own game of this name.
        return lowest(turn)
    bids = {c.owner: c.value for c in turn.message.counters if c.name == "bid"}
    if not turn.moves[0].cards:
        wanted = f"bid {to_bid(turn.hand, bids.get((turn.seat + 2) % 4))}"
        return [move.text for move in turn.moves].index(wanted)
    legal = [move.cards[0] for move in turn.moves]
    gone = {card for pile in turn.piles if pile.name == "taken" for card in pile.cards}
    won = [turn.counter("tricks", seat) for seat in SEATS]
    known = {*gone, *turn.hand}
    return legal.index(to_play(legal, turn.seat, turn.pile, known, [bids[s] for s in SEATS], won))


def to_bid(hand: Sequence[Card], partners: int | None) -> int:
    suits = {s: sorted((RANK[c] for c in hand if c[1] == s), reverse=True) for s in SUITS}
    trumps = suits.pop("s")
    # A top spade wins if it has a lower one to hide behind for each higher one that is out.
    tricks: float = sum(
        12 - rank - index < len(trumps) - index and rank > 9 for index, rank in enumerate(trumps)
    )
    tricks += max(0, len(trumps) - 3) * 0.85
    spare = max(0, min(len(trumps), 3) - tricks)
    for ranks in suits.values():
        tricks += 0.95 * (12 in ranks) + 0.7 * (11 in ranks and 1 < len(ranks) < 6)
        tricks += 0.3 * (10 in ranks and 2 < len(ranks) < 5)
        ruffs = min(spare, max(0, 2.5 - len(ranks)))
        tricks, spare = tricks + 0.6 * ruffs, spare - ruffs
    if partners == 13 or (partners != 0 and _could_lose_them_all(trumps, suits.values())):
        return 0
    return max(1, min(round(tricks), 13 - (partners or 0)))


def _could_lose_them_all(trumps: Sequence[int], suits: Collection[Sequence[int]]) -> bool:
    if len(trumps) > 3 or any(rank > RANKS.index("T") for rank in trumps):
        return False
    return all(r <= 4 + 3 * n for ranks in suits for n, r in enumerate(sorted(ranks)[:3]))


def to_play(
    legal: Sequence[Card],
    seat: int,
    trick: Sequence[Card],
    known: Collection[Card],
    bids: Sequence[int],
    won: Sequence[int],
) -> Card:
    """`known` is every card that no other seat can hold."""

    def cost(card: Card) -> int:
        return RANK[card] + 20 * (card[1] == "s")

    def is_top(card: Card) -> bool:
        higher = (rank + card[1] for rank in RANKS[RANK[card] + 1 :])
        return all(each in known or each in trick for each in higher)

    partner = (seat + 2) % 4
    on_nil = [not bids[each] and not won[each] for each in SEATS]
    needed = [bids[s] + bids[s + 2] - won[s] - won[s + 2] for s in (0, 1)]
    left = 13 - sum(won)
    can_set = 0 < needed[1 - seat % 2] <= left < needed[1 - seat % 2] + 3
    wants = not on_nil[seat] and (needed[seat % 2] > 0 or on_nil[partner] or can_set)
    if not trick:
        tops = [card for card in legal if is_top(card)]
        if wants and (tops or on_nil[partner]):
            return max(tops or legal, key=lambda card: (RANK[card], card[1] != "s"))
        return min(legal, key=cost)
    best = best_of(trick, "s")
    leading = (seat - len(trick) + trick.index(best)) % 4
    winners = [card for card in legal if best_of([*trick, card], "s") == card]
    losers = [card for card in legal if card not in winners]
    if not wants or (on_nil[leading] and leading != partner):
        if losers:
            return max(losers, key=cost)
        return (max if len(trick) == 3 else min)(legal, key=cost)
    if on_nil[partner] and winners and (leading == partner or len(trick) == 1):
        return (max if len(trick) == 1 else min)(winners, key=_rank)
    if not winners or (leading == partner and (len(trick) == 3 or is_top(best))):
        return min(legal, key=cost)
    sure = [card for card in winners if len(trick) == 3 or card[1] != trick[0][1] or is_top(card)]
    if sure:
        return min(sure, key=cost)
    return max(winners, key=cost) if len(trick) == 2 else min(legal, key=cost)
