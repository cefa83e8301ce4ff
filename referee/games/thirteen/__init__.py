"""Thirteen (Tiến lên): be the first to shed all your cards."""

from types import MappingProxyType

from referee.cards import Cards, Hands
from referee.game import Game, Option, Rules, State
from referee.games.thirteen.combinations import cards_of, mask_of
from referee.games.thirteen.state import ThirteenState

GUIDE = """\
Each player is dealt 13 cards and tries to shed them first. Ranks run from 3, the lowest, up \
through A to 2. Suits break ties: spades, clubs, diamonds, hearts. The lowest card dealt opens a \
match, and the winner of each game leads the next.

The leader plays a single, a pair, a triple, a run of three or more ranks without a 2, or a chop. \
Each player in turn then passes, or plays the same kind and length with a higher top card. When \
everyone else has passed, the pile is scratched and the last player leads.

A chop is four of a kind, or three to six consecutive pairs. It also beats smaller plays, 2s \
included, and only a higher chop beats it.

With tribute on, a player whose 2s are chopped owes the chopper, and a player who goes out on a \
lone 3 of spades after the first game is owed by all who still hold cards. After the next deal \
the debtor pays their highest card and is given any card back."""


class Thirteen(Game):
    name = "thirteen"
    summary = "Tiến lên: climb with singles, pairs, runs and chops, and shed your cards first"
    seats = range(2, 5)
    games = 4
    max_moves = 250  # 52 plays with three passes after each, and a few cards given back.
    guide = GUIDE
    options = (
        Option("lockout", (False, True), "who passes is skipped until the pile is scratched"),
        Option("chops", ("any", "twos"), "whether a chop plays on any small play, or only on 2s"),
        Option("tribute", (True, False), "chopped 2s and a finish on 3s are paid for next game"),
    )
    presets = MappingProxyType(
        {
            "house": {"lockout": False, "chops": "any", "tribute": True},
            "southern": {"lockout": True, "chops": "twos", "tribute": False},
        }
    )

    def deal(self, deck: Cards, seats: int) -> Hands:
        return tuple(cards_of(mask_of(deck[13 * seat : 13 * seat + 13])) for seat in range(seats))

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        assert previous is None or isinstance(previous, ThirteenState)
        return ThirteenState(hands, rules, previous)
