"""What trick-taking games for four have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

from referee.cards import DECK, RANKS, Card, Cards, Hands
from referee.game import NOBODY, Event, Move, Pile, State

SEATS = range(4)
RANK = {card: RANKS.index(card[0]) for card in DECK}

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
    """The highest trump, or else the highest card of the suit that was led."""
    suit = trump if any(card[1] == trump for card in trick) else trick[0][1]
    return max([card for card in trick if card[1] == suit], key=RANK.__getitem__)


class TrickState(State):
    trump = ""

    def __init__(self, hands: Hands) -> None:
        self.hands = [in_order(hand) for hand in hands]
        self.trick: Cards = ()
        self.taken: list[Cards] = [() for _ in SEATS]
        self.opening = [Event("deal", seat, hands[seat], seen_by=(seat,)) for seat in SEATS]

    def following(self) -> list[Card]:
        """The cards in the hand to move that follow the suit that was led."""
        suit = self.trick[0][1]
        return [card for card in self.hands[self.to_move] if card[1] == suit]

    def has_been_taken(self, suit: str) -> bool:
        return any(card[1] == suit for cards in self.taken for card in cards)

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
