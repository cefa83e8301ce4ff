"""What trick-taking games for four have in common."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence

from referee.cards import DECK, RANKS, SUITS, Card, Cards, Hands
from referee.game import NOBODY, Event, Move, Pile, RandomSource, Rules, Seen, State, View
from referee.games.sampling import deal_out
from referee.teaching import Look, Teacher, cards_in

SEATS = range(4)
SUIT_NAMES = {"s": "spade", "c": "club", "d": "diamond", "h": "heart"}
RANK = {card: RANKS.index(card[0]) for card in DECK}
OF_SUIT = {suit: tuple(card for card in DECK if card[1] == suit) for suit in SUITS}
PILES = (("hand", 0), ("pile", None), *(("taken", seat) for seat in SEATS))
"""The piles of a trick-taking game, for its `Encoding`."""

_ORDER = {card: index for index, card in enumerate(DECK)}
_MOVES = {card: Move(card, (card,), "play") for card in DECK}
_PLAYS = [{card: Event("play", seat, (card,), public=True) for card in DECK} for seat in SEATS]


def in_order(cards: Iterable[Card]) -> Cards:
    return tuple(sorted(cards, key=_ORDER.__getitem__))


def deal(deck: Cards) -> Hands:
    return tuple(in_order(deck[seat::4]) for seat in SEATS)


def plays(cards: Iterable[Card]) -> list[Move]:
    return [_MOVES[card] for card in cards]


def best_of(trick: Sequence[Card], trump: str = "") -> Card:
    """Return the highest trump, or else the highest card of the suit that was led."""
    best = trick[0]
    for card in trick:
        if RANK[card] > RANK[best] if card[1] == best[1] else card[1] == trump:
            best = card
    return best


def possible_holders(
    seen: Seen,
    lacking: Callable[[Sequence[Card], Cards, Card], Iterable[Card]],
    known: Mapping[Card, int],
) -> dict[Card, int]:
    """Return, for each hidden card, a bit for each seat that could hold it.

    `lacking(earlier, trick, card)` gives the cards that a seat shows itself not to hold by a play,
    other than by not following suit. `known` says who has some hidden cards.
    """
    played = [(event.seat, event.cards[0]) for event in seen.events if event.kind == "play"]
    order = [card for _, card in played]
    gone = {*order, *cards_in(seen.view, "hand", seen.seat)}
    holders = {c: 1 << known[c] if c in known else 15 for c in DECK if c not in gone}
    for index, (seat, card) in enumerate(played):
        start = index - index % 4
        trick = tuple(order[start:index])
        void = OF_SUIT[trick[0][1]] if trick and trick[0][1] != card[1] else ()
        for lacked in holders.keys() & {*void, *lacking(order[:start], trick, card)}:
            holders[lacked] &= ~(1 << seat)
    return holders


def imagine_hands(seen: Seen, rng: RandomSource, holders: Mapping[Card, int]) -> list[list[Card]]:
    """Return what each seat held when the first trick began, given the `possible_holders`."""
    held = {pile.owner: pile for pile in seen.view.piles if pile.name == "hand"}
    hands = deal_out(holders, [held[s].size * (s != seen.seat) for s in SEATS], rng)
    hands[seen.seat] += held[seen.seat].cards
    for event in seen.events:
        if event.kind == "play":
            hands[event.seat] += event.cards
    return hands


def led_unbroken(suit: str, earlier: Sequence[Card], trick: Cards, card: Card) -> list[Card]:
    """Return the cards that a seat cannot hold, if it has led a suit that was not yet broken."""
    forced = not trick and card[1] == suit and all(each[1] != suit for each in earlier)
    return [each for each in DECK if each[1] != suit] if forced else []


class TrickState(State):
    trump = ""

    def __init__(self, hands: Hands) -> None:
        self.hands = [in_order(hand) for hand in hands]
        self.trick: Cards = ()
        self.taken: list[Cards] = [() for _ in SEATS]
        self.gone = frozenset[Card]()
        """All that has been taken."""
        self.opening = [Event("deal", seat, hands[seat], seen_by=(seat,)) for seat in SEATS]

    def following(self) -> list[Card]:
        """Return the cards in the hand to move that follow the suit that was led."""
        suit = self.trick[0][1]
        return [card for card in self.hands[self.to_move] if card[1] == suit]

    def has_been_taken(self, suit: str) -> bool:
        return not self.gone.isdisjoint(OF_SUIT[suit])

    def give_up(self, seat: int, card: Card) -> None:
        place = (hand := self.hands[seat]).index(card)
        self.hands[seat] = hand[:place] + hand[place + 1 :]

    def play_card(self, card: Card) -> list[Event]:
        seat = self.to_move
        self.give_up(seat, card)
        self.trick += (card,)
        self.to_move = (seat + 1) % 4
        if len(self.trick) < 4:
            return [_PLAYS[seat][card]]
        trick, self.trick = self.trick, ()
        winner = (self.to_move + trick.index(best_of(trick, self.trump))) % 4
        self.taken[winner] += trick
        self.gone = self.gone.union(trick)
        self.to_move = winner if self.hands[winner] else NOBODY
        return [_PLAYS[seat][card], Event("trick", winner, value=self.take(winner, trick))]

    @abstractmethod
    def take(self, winner: int, trick: Cards) -> int:
        """Count a trick that has been won, and give the value for its event."""

    def piles(self, viewer: int, *private: tuple[str, Sequence[Cards]]) -> list[Pile]:
        piles = [Pile("pile", NOBODY, len(self.trick), self.trick)]
        for name, held in (("hand", self.hands), *private):
            piles += [Pile(name, s, len(c), c if s == viewer else ()) for s, c in enumerate(held)]
        return piles + [Pile("taken", s, len(cards), cards) for s, cards in enumerate(self.taken)]


class Lessons(Teacher):
    """What such games teach alike."""

    look = Look(tricks=True)
    guarded: str
    """The suit that cannot be led until it has been played."""

    def sorted_hand(self, cards: Cards) -> Cards:
        return tuple(sorted(cards, key=lambda card: ("cdsh".index(card[1]), RANK[card])))

    def prompt(self, view: View, seat: int, moves: Sequence[Move]) -> str:
        if len(moves) == 1:
            return f"You must play {moves[0].text}."
        if not (trick := cards_in(view, "pile")):
            return "Your lead."
        if moves[0].text[1] == trick[0][1]:
            return f"Follow suit: play a {SUIT_NAMES[trick[0][1]]}."
        return f"You have no {SUIT_NAMES[trick[0][1]]}s, so play another suit."

    def objection(self, rules: Rules, view: View, seat: int, cards: Cards) -> str:
        trick, hand = cards_in(view, "pile"), cards_in(view, "hand", seat)
        if len(cards) > 1:
            return "Play just one card."
        if trick and any(card[1] == trick[0][1] for card in hand):
            return f"You hold a {SUIT_NAMES[trick[0][1]]}, so you must follow suit."
        return f"No {SUIT_NAMES[self.guarded]} can be led until one has been played."
