import pytest

from referee.cards import DECK
from referee.game import NOBODY, Counter, Event, Game, Move, Pile, State, View
from referee.games.ledge import Ledge, LedgeState
from referee.games.thirteen import Thirteen
from referee.games.thirteen.state import PASS, CarryOver, ThirteenState
from referee.testing import GameChecks, Knowledge


class TestThirteen(GameChecks):
    game = Thirteen()
    matches = 4
    knowledge = Knowledge(public=("play", "show"), private=("tribute", "give"))


class TestThirteenWithMuchTribute(TestThirteen):
    """Seat 0 always holds a chop, and it is kept for 2s."""

    def deal(self, seats, rng):
        chop = ["7s", "7c", "7d", "7h"]
        return self.game.deal((*chop, *rng.sample([c for c in DECK if c not in chop], 48)), seats)

    def choose(self, moves, rng):
        wanted = [m for m in moves if m.kind == "chop" and any(x.text[0] == "p" for x in moves)]
        twos = [m for m in moves if m.kind == "single" and m.text[0] == "2"]
        unbroken = [m for m in moves if "7" not in m.text]
        return rng.choice(twos or (wanted if len(moves) < 4 else []) or unbroken or moves)

    def test_tribute_between_others_is_really_covered(self):
        gives = [m for _, played, _ in self._matches() for g in played for _, m in g.moves]
        assert sum(move.kind == "give" for move in gives) >= 5


class TestLedge(GameChecks):
    game = Ledge()
    knowledge = Knowledge(own_hand=False, public=("flip",))
    matches = 1


def variant(checks, state):
    class Variant(type(checks.game)):
        def start(self, hands, rules, previous):
            if issubclass(state, LedgeState):
                return state(hands)
            return state(hands, rules, previous and CarryOver(previous.out[0], previous.debts))

    changed = checks()
    changed.game = Variant()
    return changed


class CountsARivalsTwos(ThirteenState):
    def view(self, seat):
        twos = (self.hands[1] >> 48).bit_count()
        return View(super().view(seat).piles, [Counter("twos", 1, twos)])


class ShowsTribute(ThirteenState):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.opening = [event._replace(public=event.kind == "tribute") for event in self.opening]


class ShowsTheAsideHands(ThirteenState):
    def __init__(self, hands, *rest):
        super().__init__(hands, *rest)
        spare = tuple(card for card in DECK if not any(card in hand for hand in hands))
        self._aside = [Pile("aside", NOBODY, len(spare), spare)]


class ShowsOwnStack(LedgeState):
    def view(self, seat):
        view = super().view(seat)
        if seat != NOBODY:
            view.piles[seat] = view.piles[seat]._replace(cards=tuple(self._stacks[seat])[:1])
        return view


@pytest.mark.parametrize(
    ("checks", "state"),
    [
        (TestThirteen, CountsARivalsTwos),
        (TestThirteen, ShowsTheAsideHands),
        (TestThirteenWithMuchTribute, ShowsTribute),
        (TestLedge, ShowsOwnStack),
    ],
)
def test_the_kit_catches_a_leaky_game(checks, state):
    with pytest.raises(AssertionError, match=r"can tell that .* were exchanged"):
        variant(checks, state).test_hidden_cards_stay_hidden()


def test_the_kit_catches_lost_cards():
    class Forgetful(ThirteenState):
        def _cover(self, top):
            self.pile = top

    with pytest.raises(AssertionError, match="the piles hold"):
        variant(TestThirteen, Forgetful).test_cards_are_conserved()


def test_the_kit_catches_a_game_that_never_ends():
    class Endless(LedgeState):
        def play(self, move):
            return []

    with pytest.raises(AssertionError, match="was not over"):
        variant(TestLedge, Endless).test_random_play_ends_with_places_for_all()


def test_the_kit_catches_a_game_that_does_not_repeat():
    ticks = iter(range(10**9))

    class Ticking(ThirteenState):
        def view(self, seat):
            return View(super().view(seat).piles, [Counter("tick", NOBODY, next(ticks))])

    with pytest.raises(AssertionError, match="different bytes"):
        variant(TestThirteen, Ticking).test_replays_repeat()


class HighCardState(State):
    """Each seat in turn draws from the stock, and the highest card wins."""

    def __init__(self, hands):
        *self.held, self.stock = map(list, hands)
        self.to_move = 0

    def moves(self):
        return [Move("draw")]

    def play(self, move):
        seat = self.to_move
        self.held[seat].append(self.stock.pop())
        self.to_move = seat + 1 if seat + 1 < len(self.held) else NOBODY
        return [Event("take", seat, (self.held[seat][-1],), seen_by=(seat,))]

    def view(self, seat):
        hands = [Pile("hand", s, len(h), tuple(h) * (s == seat)) for s, h in enumerate(self.held)]
        return View([*hands, Pile("stock", NOBODY, len(self.stock))])

    def places(self):
        return [1 + sum(other > mine for other in self.held) for mine in self.held]


class HighCard(Game):
    name, summary, seats, stocks = "high-card", "", range(2, 4), 1

    def deal(self, deck, seats):
        return (*[()] * seats, deck)

    def start(self, hands, rules, previous):
        return HighCardState(hands)


class TestAGameWithAStock(GameChecks):
    game = HighCard()
    knowledge = Knowledge(private=("take",))


def test_the_kit_catches_a_game_that_passing_never_ends():
    class PassingGoesOn(ThirteenState):
        def moves(self):
            return [PASS, *(move for move in super().moves() if move != PASS)]

        def play(self, move):
            return [] if move == PASS and not self.pile else super().play(move)

    checks = variant(TestThirteen, PassingGoesOn)
    checks.game.max_moves = 5000
    checks.test_random_play_ends_with_places_for_all()
    with pytest.raises(AssertionError, match="not over after 5,000 moves, its cap"):
        checks.test_the_referee_can_finish_any_game()


@pytest.mark.parametrize("announced", [False, True])
def test_the_kit_catches_a_game_that_skips_a_seat_which_cannot_play(announced):
    class Skips(ThirteenState):
        def play(self, move):
            events = list(super().play(move))
            while self.to_move != NOBODY and list(self.moves()) == [PASS]:
                events += [e for e in super().play(PASS) if announced or e.kind != "pass"]
            return events

    with pytest.raises(AssertionError, match="Ask every seat"):
        variant(TestThirteen, Skips).test_hidden_cards_stay_hidden()


def test_the_kit_catches_a_card_that_would_corrupt_a_turn():
    class Tens(ThirteenState):
        def view(self, seat):
            return View([*super().view(seat).piles, Pile("trump", NOBODY, 0, ("T/s",))])

    with pytest.raises(AssertionError, match="'T/s' is not a card"):
        variant(TestThirteen, Tens).test_random_play_ends_with_places_for_all()
