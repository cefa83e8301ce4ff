"""Night Market: a game with sealed bids and cards of its own, in one file.

croupier play random --game examples/night_market.py --me
"""

from collections import Counter as Tally
from collections.abc import Mapping, Sequence

from referee import game
from referee.cards import Cards, Hands
from referee.game import NOBODY, Counter, Event, Move, Pile, Rules, State, View
from referee.teaching import Face, Look, Teacher

COLOURS = {"red": "#c5221f", "blue": "#1a63c9", "jade": "#188050", "gold": "#d9a400"}
VALUE = {f"{colour} {number}": number for number in range(1, 11) for colour in COLOURS}
ROUNDS = 6


class NightMarket(game.Game, Teacher):
    name = "night-market"
    summary = "bid for each lantern in secret; equal bids cancel out"
    guide = (
        f"Each player is dealt {ROUNDS} lanterns, in four colours and numbered from 1 to 10. In "
        "each round a lantern is put up for sale, and everyone bids one of their own, face down."
        "\n\nA bid is worth its number, or twice that in the colour of the lantern for sale. "
        "Equal bids cancel out. The highest bid that is left scores the number of that lantern."
    )
    seats = range(2, 6)
    stocks = 1
    look = Look(faces={card: Face(colour=COLOURS[card.split()[0]]) for card in VALUE})

    def features(self, rules: Rules, seats: int) -> game.Features:
        return game.Features(deck=tuple(VALUE), scoring=game.Scoring(worst=0))

    def deal(self, deck: Cards, seats: int) -> Hands:
        dealt = seats * ROUNDS
        return (*(deck[seat:dealt:seats] for seat in range(seats)), deck[dealt:])

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        return Market(hands)

    def describe(self, event: Event) -> str:
        captions = {
            "sale": f"{event.cards_text} is for sale",
            "bid": f"seat {event.seat} bid {event.cards_text}",
            "win": f"seat {event.seat} wins it, for {event.value}",
        }
        return captions.get(event.kind) or super().describe(event)


class Market(game.SimultaneousState):
    def __init__(self, hands: Hands) -> None:
        self.hands = [sorted(hand, key=list(VALUE).index) for hand in hands[:-1]]
        self.stock, self.spent = list(hands[-1]), list[str]()
        self.points = [0] * len(self.hands)
        self.choosers = range(len(self.hands))
        dealt = [Event("deal", s, tuple(hand), seen_by=(s,)) for s, hand in enumerate(self.hands)]
        self.opening = [*dealt, self.next_sale()]

    def next_sale(self) -> Event:
        self.for_sale: Cards = (self.stock.pop(),)
        return Event("sale", cards=self.for_sale, public=True)

    def choices(self, seat: int) -> Sequence[Move]:
        return [Move(f"bid {card}", (card,), "bid") for card in self.hands[seat]]

    def worth(self, card: str) -> int:
        return VALUE[card] * (2 if card.split()[0] == self.for_sale[0].split()[0] else 1)

    def reveal(self, chosen: Mapping[int, Move]) -> Sequence[Event]:
        events, bids = [], {}
        for seat, move in chosen.items():
            self.hands[seat].remove(move.cards[0])
            self.spent += move.cards
            bids[seat] = self.worth(move.cards[0])
            events.append(Event("bid", seat, move.cards, public=True))
        copies = Tally(bids.values())
        if standing := [seat for seat, bid in bids.items() if copies[bid] == 1]:
            winner, prize = max(standing, key=bids.__getitem__), VALUE[self.for_sale[0]]
            self.points[winner] += prize
            events.append(Event("win", winner, value=prize))
        self.spent += self.for_sale
        if self.hands[0]:
            return [*events, self.next_sale()]
        self.for_sale, self.choosers = (), ()
        return events

    def view(self, seat: int) -> View:
        piles = [
            Pile("hand", owner, len(hand), tuple(hand) if owner == seat else ())
            for owner, hand in enumerate(self.hands)
        ]
        piles.append(Pile("pile", NOBODY, len(self.for_sale), self.for_sale))
        piles.append(Pile("spent", NOBODY, len(self.spent), tuple(self.spent)))
        piles.append(Pile("stock", NOBODY, len(self.stock)))
        return View(piles, [Counter("points", s, points) for s, points in enumerate(self.points)])

    def scores(self) -> Sequence[int]:
        return self.points
