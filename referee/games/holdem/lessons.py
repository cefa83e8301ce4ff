"""Hold'em, as it is taught to people."""

from collections.abc import Sequence

from referee.game import Move, Rules, View
from referee.games.holdem.stakes import LIMIT_RAISES, stakes_of
from referee.teaching import Example, Look, Teacher, count_in


class Lessons(Teacher):
    look = Look(chips=("pot", "bet"), out="folded")

    def explain(self, rules: Rules, seats: int) -> Sequence[str | Example]:
        stakes = stakes_of(rules, seats)
        posting = (
            "The button and the other player" if seats == 2 else "The two on the button's left"
        )
        ante = f" Everyone antes {stakes.ante:,}." * bool(stakes.ante)
        stacks = ", ".join(
            f"{stack:,}" for stack in stakes.stacks[: 1 if len(set(stakes.stacks)) == 1 else None]
        )
        raising = (
            f"A raise adds {stakes.bet(0):,} in the first two rounds and {stakes.bet(2):,} in the "
            f"last two. The first round allows {stakes.preflop_raises}, and the others "
            f"{LIMIT_RAISES}."
            if stakes.limit
            else f"A raise adds at least {stakes.big_blind:,}, and at least as much as the round's "
            "largest raise, unless it is all in."
        )
        return [
            "Each player is dealt two cards, and five more are turned up for all to use: three, "
            f"then one, then one. There is a round of betting before each, and one after.{ante} "
            f"{posting} post blinds of {stakes.small_blind:,} and {stakes.big_blind:,}. After "
            f"every hand the button moves left, and the stacks are reset to {stacks}.",
            f"In turn, a player folds, checks or calls, or raises. {raising} An all-in for less "
            "than a full raise does not let those who have acted raise again.",
            "If more than one player is left at the end, they show their cards, and the best five "
            "of each player's seven win each pot that they have paid into in full. A score is the "
            "chips won or lost.",
        ]

    def prompt(self, view: View, seat: int, moves: Sequence[Move]) -> str:
        top = max((counter.value for counter in view.counters if counter.name == "bet"), default=0)
        owed = min(top - count_in(view, "bet", seat), count_in(view, "stack", seat))
        pot = f"The pot is {count_in(view, 'pot'):,}"
        return f"{pot}, and it is {owed:,} to call." if owed else f"{pot}, and you may check."
