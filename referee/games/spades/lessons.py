"""Spades, as it is taught to people."""

from collections.abc import Sequence

from referee.game import Move, Rules, View
from referee.games import tricks
from referee.teaching import Example


class Lessons(tricks.Lessons):
    guarded = "s"

    def explain(self, rules: Rules, seats: int) -> Sequence[str | Example]:
        target = (
            f" A match ends once the sides differ, and one has {rules['target']} or minus that."
        )
        return [
            "Partners sit opposite each other, and each player is dealt 13 cards. In turn, each "
            "bids how many tricks they will take. A side's two bids make its contract, which "
            "cannot be over 13. A bid of 0 is nil: a promise to take no trick at all.",
            "The first bidder leads. Players must follow suit if they can. The highest spade takes "
            "the trick, or else the highest card of the suit that was led. Aces are high. No spade "
            "can be led until one has been played, unless a hand holds nothing else.",
            "A side that makes its contract scores 10 for each trick that it bid, and 1 for each "
            "trick over, called a bag. Otherwise it loses 10 for each trick that it bid. Every "
            f"tenth bag in a match costs {rules['bag_penalty']}. A nil wins or loses "
            f"{rules['nil']} on top." + target * bool(rules["target"]),
        ]

    def prompt(self, view: View, seat: int, moves: Sequence[Move]) -> str:
        if not moves[0].cards:
            return "How many tricks will you take? A bid of 0 is nil."
        return super().prompt(view, seat, moves)
