"""A small game with every optional feature, for the tests."""

from referee.game import (
    CHANCE,
    NOBODY,
    Event,
    Features,
    Game,
    Move,
    NumberOption,
    Pile,
    RangedMove,
    Scoring,
    State,
    View,
)

DECK = (*[colour + number for colour in "RG" for number in "123456"] * 2, "Xr", "Xb")


class Bidding(State):
    """Each seat bids or passes, and then draws from the stock, which is shuffled in between."""

    def __init__(self, hands, rules, previous):
        *self.hands, self.stock = map(list, hands)
        self.rules, self.bids, self.to_move = rules, [], 0
        self.before = previous.before + abs(previous.scores()[0]) if previous else 0

    def moves(self):
        return [Move("pass"), RangedMove("bid", 1, self.rules["limit"])]

    def play(self, move):
        seat, self.to_move = self.to_move, CHANCE
        self.bids.append(move.amount)
        return [Event("bid", seat, value=move.amount)]

    def let_chance(self, chance):
        seat, (card, *self.stock) = len(self.bids) - 1, chance.shuffle(self.stock)
        self.hands[seat].append(card)
        self.to_move = seat + 1 if seat < 3 else NOBODY
        return [Event("draw", seat, (card,), seen_by=(seat,))]

    def view(self, seat):
        hands = [Pile("hand", s, len(h), tuple(h) * (s == seat)) for s, h in enumerate(self.hands)]
        return View([*hands, Pile("stock", NOBODY, len(self.stock))])

    def scores(self):
        first, second = (max(self.hands[side] + self.hands[side + 2]) for side in (0, 1))
        won = sum(self.bids) / 2 * ((first > second) - (first < second))
        return [won, -won, won, -won]

    def ends_match(self):
        return self.before + abs(self.scores()[0]) >= 3 * self.rules["limit"]


class Auction(Game):
    name, summary, seats, stocks, games = "mine", "", range(4, 5), 1, 3
    options = (NumberOption("limit", 10, 1, 1000, "the highest bid"),)
    state = Bidding

    def features(self, rules, seats):
        return Features(DECK, (0, 1, 0, 1), Scoring(-2 * rules["limit"], "chips"), True)

    def deal(self, deck, seats):
        return (*zip(deck[:4]), deck[4:])

    def start(self, hands, rules, previous):
        return self.state(hands, rules, previous)


Mine = Auction
