"""One game of Thirteen: whose turn it is, the pile, going out and running up debts."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from referee.cards import Cards, Hands
from referee.game import NOBODY, Counter, Event, Move, Rules, State, View
from referee.games.thirteen import layout
from referee.games.thirteen.combinations import BIT, NAMED, Combination, Repertoire, beats, mask_of
from referee.games.thirteen.tribute import Debt, Settlement

PASS = Move("pass", (), "pass")


class CarryOver(NamedTuple):
    """What one game of a match leaves to the next."""

    leader: int
    debts: Sequence[Debt]


class ThirteenState(State):
    def __init__(self, hands: Hands, rules: Rules, previous: CarryOver | None) -> None:
        self._lockout = bool(rules["lockout"])
        self.twos_only = rules["chops"] == "twos"
        self._tribute = bool(rules["tribute"])
        self._first_game = previous is None
        self._others = layout.clockwise(len(hands))
        self.hands = [mask_of(hand) for hand in hands]
        self._aside = layout.aside(sum(map(len, hands)))
        self.pile: Combination | None = None
        self._played: Cards = ()
        self._last = NOBODY
        self._passed: tuple[int, ...] = ()
        self.out: list[int] = []
        self.debts: list[Debt] = []

        if previous is None:  # The lowest card dealt opens a match.
            self._must_lead = min(hand & -hand for hand in self.hands)
            self._leader = next(s for s, hand in enumerate(self.hands) if hand & self._must_lead)
        else:
            self._must_lead = 0
            self._leader = previous.leader
        self._settlement = Settlement(self.hands, previous.debts if previous else ())
        dealt = [Event("deal", seat, hand, seen_by=(seat,)) for seat, hand in enumerate(hands)]
        self.opening = dealt + self._settlement.collect()
        self._pick_up_hands()

    def clone(self) -> Self:
        twin = self.copy_with("hands", "out", "debts")
        if self._settlement.awaiting:
            twin._settlement = self._settlement.copy_for(twin.hands)
        return twin

    def _pick_up_hands(self) -> None:
        self._repertoires: list[Repertoire] = []  # Not needed until moves are listed.
        self.to_move = self._settlement.creditor if self._settlement.awaiting else self._leader

    def suppose(self, hands: Sequence[int]) -> None:
        """Give the seats these hands instead, for a search. Any tribute must be over."""
        self.hands = list(hands)
        self._repertoires = []

    def is_free_to_lead(self) -> bool:
        """Say whether any combination in the hand is legal."""
        return not (self.pile or self._must_lead or self._settlement.awaiting)

    def moves(self) -> Sequence[Move]:
        if not self._repertoires:
            self._repertoires = [Repertoire(hand) for hand in self.hands]
        repertoire, hand = self._repertoires[self.to_move], self.hands[self.to_move]
        if self.pile:
            return [PASS, *repertoire.replies(hand, self.pile, self.twos_only)]
        if self._settlement.awaiting:
            return self._settlement.moves()
        leads = repertoire.leads(hand)
        if self._must_lead:
            return [move for move in leads if mask_of(move.cards) & self._must_lead]
        return leads

    def legal(self, text: str) -> Move | None:
        if text == "pass":
            return PASS if self.pile else None
        play = NAMED[text]
        if not play or play.mask & ~self.hands[self.to_move] or self._settlement.awaiting:
            return None
        if self.pile:
            return play.move if beats(play, self.pile, self.twos_only) else None
        return None if self._must_lead & ~play.mask else play.move

    def play(self, move: Move) -> Sequence[Event]:
        seat = self.to_move
        if not move.cards:
            self._passed += (seat,)
            events = [layout.passes(seat)]
        elif move.kind == "give":
            events = self._settlement.give(move)
            self._pick_up_hands()
            return events
        else:
            played = NAMED[move.text]
            assert played
            events = self._lay_down(seat, played)
            if len(self.out) == len(self.hands) - 1:
                self.to_move = NOBODY
                return events
        for other in self._others[seat]:
            if self.hands[other] and other != self._last and other not in self._passed:
                self.to_move = other
                return events
        events.append(self._scratch())
        return events

    def _lay_down(self, seat: int, played: Combination) -> list[Event]:
        if self._tribute and played.kind == "chop" and self.pile and self.pile.is_twos:
            self.debts.append(Debt(seat, (self._last,)))
        self._cover(played)
        self._last, self._must_lead = seat, 0
        if not self._lockout:
            self._passed = ()
        self.hands[seat] ^= played.mask
        events = [layout.plays(seat, played.move.cards)]
        if not self.hands[seat]:
            self.out.append(seat)
            events.append(Event("out", seat, value=len(self.out)))
            if self._tribute and not self._first_game and played.mask == BIT["3s"]:
                self.debts.append(Debt(seat, self._with_cards_after(seat)))
        return events

    def _scratch(self) -> Event:
        last = self._last
        self.to_move = last if self.hands[last] else self._with_cards_after(last)[0]
        self._cover(None)
        self._passed = ()
        return layout.scratched(self.to_move)

    def _cover(self, top: Combination | None) -> None:
        if self.pile:
            self._played += self.pile.move.cards
        self.pile = top

    def _with_cards_after(self, seat: int) -> tuple[int, ...]:
        return tuple(other for other in self._others[seat] if self.hands[other])

    def view(self, seat: int) -> View:
        owed, pile = self._settlement.awaiting, self.pile.move.cards if self.pile else ()
        counters = [Counter("owed", owed[0], 1)] if owed else layout.passed(self._passed)
        return layout.view(self.hands, seat, self._last, pile, self._played, self._aside, counters)

    def places(self) -> Sequence[int]:
        seats = len(self.hands)
        return [self.out.index(seat) + 1 if seat in self.out else seats for seat in range(seats)]
