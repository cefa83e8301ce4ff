"""Crazy Eights: match the top card's rank or suit, or play an 8. Be the first to shed them all."""

from collections.abc import Sequence

from referee import game
from referee.cards import SUITS, Cards, Hands
from referee.game import CHANCE, NOBODY, Chance, Counter, Event, Move, Pile, Rules, State, View

COST = {"A": 1, "8": 50, **dict.fromkeys("TJQK", 10), **{rank: int(rank) for rank in "2345679"}}
RESHUFFLES = 2


class CrazyEights(game.Game):
    name = "crazy-eights"
    summary = "match the rank or the suit; an 8 is wild, and the cards left in a hand cost points"
    seats = range(2, 6)
    stocks = 1
    options = (game.NumberOption("hand", 5, 3, 10, "the cards that each seat is dealt"),)

    def features(self, rules: Rules, seats: int) -> game.Features:
        return game.Features(scoring=game.Scoring(worst=-4 * sum(COST.values())))

    def deal_under(self, rules: Rules, deck: Cards, seats: int) -> Hands:
        dealt = seats * int(rules["hand"])
        return (*(deck[seat:dealt:seats] for seat in range(seats)), deck[dealt:])

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        return Eights(hands)


class Eights(State):
    def __init__(self, hands: Hands) -> None:
        *self.hands, self.stock = map(list, hands)
        self.pile = [self.stock.pop()]
        self.suit = self.pile[0][1]
        self.to_move = self.next = self.reshuffles = 0
        self.opening = [Event("deal", s, hands[s], seen_by=(s,)) for s in range(len(self.hands))]
        self.opening.append(Event("turn up", cards=tuple(self.pile), public=True))

    def moves(self) -> Sequence[Move]:
        moves = [Move("draw")]
        for card in sorted(self.hands[self.to_move]):
            if card[0] == "8":
                moves += [Move(f"{card} calling {suit}", (card,), suit) for suit in SUITS]
            elif card[0] == self.pile[-1][0] or card[1] == self.suit:
                moves.append(Move(card, (card,), card[1]))
        return moves

    def play(self, move: Move) -> Sequence[Event]:
        seat, hand = self.to_move, self.hands[self.to_move]
        if move.cards:
            hand.remove(move.cards[0])
            self.pile += move.cards
            self.suit = move.kind
            event = Event("play", seat, move.cards, public=True)
        else:
            hand.append(self.stock.pop())
            event = Event("draw", seat, (hand[-1],), seen_by=(seat,))
        self.to_move = self.next = (seat + 1) % len(self.hands) if hand else NOBODY
        if not self.stock:
            spent = len(self.pile) == 1 or self.reshuffles == RESHUFFLES
            self.to_move = NOBODY if spent else CHANCE
        return [event]

    def let_chance(self, chance: Chance) -> Sequence[Event]:
        """All of the pile but its top card becomes the stock."""
        self.stock, self.pile = list(chance.shuffle(self.pile[:-1])), self.pile[-1:]
        self.to_move, self.reshuffles = self.next, self.reshuffles + 1
        return [Event("reshuffle", value=len(self.stock))]

    def view(self, seat: int) -> View:
        piles = [
            Pile("hand", owner, len(hand), tuple(sorted(hand)) if owner == seat else ())
            for owner, hand in enumerate(self.hands)
        ]
        piles.append(Pile("pile", NOBODY, 1, (self.pile[-1],)))
        piles.append(Pile("played", NOBODY, len(self.pile) - 1, tuple(self.pile[:-1])))
        piles.append(Pile("stock", NOBODY, len(self.stock)))
        return View(piles, [Counter(f"suit {self.suit}", NOBODY, 1)])

    def scores(self) -> Sequence[int]:
        return [-sum(COST[card[0]] for card in hand) for hand in self.hands]
