"""One game of Thirteen: whose turn it is, the pile, going out and running up debts."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from referee.cards import Cards, Hands
from referee.game import NOBODY, Counter, Event, Move, Rules, State, View
from referee.games.thirteen import layout
from referee.games.thirteen.combinations import (
    BIT,
    NAMED,
    ChopRules,
    Combination,
    Repertoire,
    beats,
    cards_of,
    mask_of,
)
from referee.games.thirteen.scoring import INSTANT_WIN, Penalties, wins_at_once
from referee.games.thirteen.tribute import Debt, Settlement

PASS = Move("pass", (), "pass")
_FOUR_PAIRS = 8


class CarryOver(NamedTuple):
    """What one game of a match leaves to the next."""

    leader: int
    debts: Sequence[Debt]


class ThirteenState(State):
    def __init__(self, hands: Hands, rules: Rules, previous: CarryOver | None) -> None:
        self._lockout = bool(rules["lockout"])
        self._chop_after_pass = self._lockout and bool(rules["chop_after_pass"])
        self.chops = ChopRules.of(rules)
        self.may_finish_on_two = bool(rules["finish_on_two"])
        self.penalties = Penalties.of(rules) if rules["scoring"] == "cards" else None
        self._tribute = bool(rules["tribute"])
        self._first_game = previous is None
        self._others = layout.clockwise(len(hands))
        self.hands = [mask_of(hand) for hand in hands]
        self._dealt_sizes = [len(hand) for hand in hands]
        self._aside = layout.aside(sum(self._dealt_sizes))
        self.pile: Combination | None = None
        self._played: Cards = ()
        self._last = NOBODY
        self._passed: tuple[int, ...] = ()
        """The seats whose passes still stand."""
        self._skipped: tuple[int, ...] = ()
        """Those of them that are not to be asked about this pile."""
        self.out: list[int] = []
        """The seats that have gone out fairly, in order."""
        self._fouls: tuple[tuple[int, Cards], ...] = ()
        """The seats that have gone out on 2s against the rules, each with those cards."""
        self.debts: list[Debt] = []

        if previous is None:  # The lowest card dealt opens a match.
            self._must_lead = min(hand & -hand for hand in self.hands)
            self._leader = next(s for s, hand in enumerate(self.hands) if hand & self._must_lead)
        else:
            self._must_lead = 0
            self._leader = previous.leader
        self.opening = [Event("deal", s, hand, seen_by=(s,)) for s, hand in enumerate(hands)]
        in_turn = (self._leader, *self._others[self._leader]) if rules["instant_wins"] else ()
        winners = [seat for seat in in_turn if wins_at_once(hands[seat])]
        self._is_won_at_once, debts = bool(winners), previous.debts if previous else ()
        self._settlement = Settlement(self.hands, () if winners else debts)
        self.opening += self._settlement.collect()
        self._pick_up_hands()
        if winners:
            self.out, self.debts, self.to_move = winners[:1], list(debts), NOBODY
            self.opening.append(Event("show", winners[0], hands[winners[0]], public=True))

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

    @property
    def is_giving(self) -> bool:
        """Whether a seat has still to give a card back for a tribute."""
        return bool(self._settlement.awaiting)

    def as_numbers(self) -> list[int]:
        """Return the game as `kernel.py` holds it, but for who has played which cards."""
        places = {seat: place for place, seat in enumerate(self.out, 1)}
        places |= {seat: len(self.hands) - n for n, (seat, _) in enumerate(self._fouls)}
        fouled = {seat: mask_of(cards) for seat, cards in self._fouls}
        by_seat: Sequence[dict[int, int]] = (
            dict(enumerate(self.hands)),
            {},
            places,
            fouled,
            dict(enumerate(self._dealt_sizes)),
        )
        return [
            *(each.get(seat, 0) for each in by_seat for seat in range(4)),
            *(self.to_move, self.pile.mask if self.pile else 0, self._last),
            *(sum(1 << seat for seat in set(each)) for each in (self._passed, self._skipped)),
            *(self._must_lead, len(self.out), len(self._fouls), len(self.hands)),
            *(self._lockout, self._chop_after_pass, self.chops.as_number, self.may_finish_on_two),
            *(bool(self.penalties), *(self.penalties or (0, 0, 0))),
        ]

    def has_usual_choice(self) -> bool:
        """Say whether the seat may lead any combination, or play any that beats the pile."""
        if self.pile:
            return self.to_move not in self._passed
        return not (self._must_lead or self._settlement.awaiting)

    def moves(self) -> Sequence[Move]:
        if not self._repertoires:
            self._repertoires = [Repertoire(hand) for hand in self.hands]
        repertoire, hand = self._repertoires[self.to_move], self.hands[self.to_move]
        if self.pile:
            replies = repertoire.replies(hand, self.pile, self.chops)
            if self.to_move in self._passed:  # It is asked only in case it has a long chop.
                replies = [m for m in replies if m.kind == "chop" and len(m.cards) >= _FOUR_PAIRS]
            return [PASS, *replies]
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
        if not play or play.mask & ~self.hands[self.to_move] or not self.has_usual_choice():
            return None
        return play.move if not self.pile or beats(play, self.pile, self.chops) else None

    def play(self, move: Move) -> Sequence[Event]:
        seat = self.to_move
        if not move.cards:
            self._skipped += (seat,)
            if seat not in self._passed:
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
            if not self.hands[seat]:
                events += self._go_out(seat, played)
                if self.to_move == NOBODY:
                    return events
        for other in self._others[seat]:
            if self.hands[other] and other != self._last and other not in self._skipped:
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
            self._passed = self._skipped = ()
        elif self._chop_after_pass:
            self._passed = tuple(other for other in self._passed if other != seat)
            self._skipped = () if played.is_twos or played.kind == "chop" else self._passed
        self.hands[seat] ^= played.mask
        return [layout.plays(seat, played.move.cards)]

    def _go_out(self, seat: int, played: Combination) -> list[Event]:
        left = self._with_cards_after(seat)
        if played.is_twos and not self.may_finish_on_two:
            events = [Event("foul", seat)]
            if not self.penalties:
                events.append(Event("out", seat, value=len(self.hands) - len(self._fouls)))
            self._fouls += ((seat, played.move.cards),)
        else:
            self.out.append(seat)
            events = [Event("out", seat, value=len(self.out))]
        if self._tribute and not self._first_game and played.mask == BIT["3s"]:
            self.debts.append(Debt(seat, left))
        if len(left) == 1 or (self.penalties and self.out):
            self.to_move = NOBODY
        return events

    def _scratch(self) -> Event:
        last = self._last
        self.to_move = last if self.hands[last] else self._with_cards_after(last)[0]
        self._cover(None)
        self._passed = self._skipped = ()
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
        view = layout.view(self.hands, seat, self._last, pile, self._played, self._aside, counters)
        return (
            layout.with_hand_shown(view, self.winner, self.hands) if self._is_won_at_once else view
        )

    @property
    def winner(self) -> int:
        """The first seat out of a finished game, or else the one that still has cards."""
        return self.out[0] if self.out else next(s for s, hand in enumerate(self.hands) if hand)

    def places(self) -> Sequence[int]:
        if self.penalties:
            return super().places()
        seats = len(self.hands)
        taken = {seat: place for place, seat in enumerate(self.out, 1)}
        taken |= {seat: seats - earlier for earlier, (seat, _) in enumerate(self._fouls)}
        return [taken.get(seat, len(self.out) + 1) for seat in range(seats)]

    def scores(self) -> Sequence[int] | None:
        if not self.penalties:
            return None
        fouls, paid = dict(self._fouls), []
        for seat, (hand, dealt) in enumerate(zip(self.hands, self._dealt_sizes, strict=True)):
            cost = self.penalties.cost(fouls.get(seat) or cards_of(hand), hand.bit_count() < dealt)
            paid.append(0 if seat == self.winner else INSTANT_WIN if self._is_won_at_once else cost)
        return [sum(paid) if seat == self.winner else -cost for seat, cost in enumerate(paid)]
