"""Hearts, as it is taught to people."""

from collections.abc import Sequence

from referee.cards import Cards
from referee.game import Move, Rules, Seen, View
from referee.games import tricks
from referee.teaching import Example, Look, cards_in, count_in


class Lessons(tricks.Lessons):
    look = Look(
        tricks=True,
        telling=("Qs", *tricks.OF_SUIT["h"]),
        recalled={"give": "passed"},
        total="total",
    )
    guarded = "h"

    def explain(self, rules: Rules, seats: int) -> Sequence[str | Example]:
        passing = (
            "Each first passes three of them: to the left, to the right and across in turn, with "
            "no pass in every fourth game."
            if rules["passing"]
            else "No cards are passed."
        )
        target = (
            f" A match ends once a player has {rules['target']} points, and one has the fewest."
        )
        breaks = "one or Q♠ has" if rules["queen_breaks_hearts"] else "one has"
        first = "" if rules["first_trick_points"] else ", and no points can go on the first trick"
        moon = {
            "add": " A player who takes all 26 shoots the moon: it costs them nothing, and "
            "everyone else 26.",
            "subtract": " A player who takes all 26 shoots the moon, and gets 26 points off.",
            "none": "",
        }[str(rules["moon"])]
        jack = " Whoever takes J♦ gets 10 points off." if rules["jack_of_diamonds"] else ""
        return [
            f"Each of four players is dealt 13 cards. {passing}",
            "Whoever holds 2♣ leads it. Players must follow suit if they can, and the highest card "
            "of the suit that was led takes the trick and leads next. Aces are high. No heart can "
            f"be led until {breaks} been played{first}, unless a hand holds nothing else.",
            f"Each heart costs 1 point, and Q♠ costs 13.{moon}{jack} A score is minus the points."
            + (target if rules["target"] else ""),
        ]

    def goal(self, rules: Rules) -> str:
        target = rules["target"]
        return f"The match ends when a total reaches -{target}. The highest wins." if target else ""

    def comment(self, rules: Rules, seen: Seen) -> str:
        last = seen.events[-1]
        is_over = not any(pile.size for pile in seen.view.piles if pile.name == "hand")
        shooters = [seat for seat in tricks.SEATS if seen.counter("points", seat) == 26]
        if last.kind == "trick" and is_over and shooters and rules["moon"] != "none":
            effect = "everyone else scores -26" if rules["moon"] == "add" else "it scores 26"
            return f"seat {shooters[0]} shoots the moon, so {effect}"
        return ""

    def at_once(self, view: View, seat: int) -> int:
        return 3 - len(cards_in(view, "passing", seat)) if count_in(view, "direction") else 1

    def prompt(self, view: View, seat: int, moves: Sequence[Move]) -> str:
        if direction := count_in(view, "direction"):
            way = ("to the left", "across", "to the right")[direction - 1]
            cards = ("a card", "two cards", "three cards")[self.at_once(view, seat) - 1]
            return f"Choose {cards} to pass {way}."
        return super().prompt(view, seat, moves)

    def objection(self, rules: Rules, view: View, seat: int, cards: Cards) -> str:
        trick, hand = cards_in(view, "pile"), cards_in(view, "hand", seat)
        if count_in(view, "direction"):
            return f"You have chosen {len(cards)} of {self.at_once(view, seat)}."
        if len(hand) == 13 and len(cards) == 1 and not (trick and any(c[1] == "c" for c in hand)):
            return "No points can go on the first trick." if trick else "2c leads the first trick."
        return super().objection(rules, view, seat, cards)
