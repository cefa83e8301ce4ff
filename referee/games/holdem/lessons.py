"""Hold'em, as it is taught to people."""

from collections.abc import Mapping, Sequence

from referee.game import Move, RangedMove, Rules, Seen, View
from referee.games.holdem.showdown import equities, name_of_hand
from referee.games.holdem.stakes import LIMIT_RAISES, stakes_of
from referee.teaching import Example, Look, Teacher, cards_in, count_in


class Lessons(Teacher):
    look = Look(chips=("pot", "bet"), out="folded", stack="stack", button="button")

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

    def unused_options(self, rules: Rules) -> Sequence[str]:
        unused = ["stack" if rules["stacks"] else "stacks"]
        return unused if rules["betting"] == "limit" else [*unused, "preflop_raises"]

    def comment(self, rules: Rules, seen: Seen) -> str:
        """Name the hands of a showdown, once the last card of the board is out."""
        last, board = seen.events[-1], cards_in(seen.view, "pile")
        shown = [event for event in seen.events if event.kind == "show"]
        if last.kind != "win" or seen.events[-2].kind == "win" or not shown:
            return ""
        return "; ".join(f"seat {e.seat} has {name_of_hand(e.cards + board)}" for e in shown)

    def equity(self, view: View) -> Sequence[float]:
        holes = [pile.cards for pile in view.piles if pile.name == "hand"]
        live = tuple(hole for seat, hole in enumerate(holes) if not count_in(view, "folded", seat))
        folded = tuple(card for hole in holes if hole not in live for card in hole)
        shares = equities(live, folded, cards_in(view, "pile"))
        return [shares.get(hole, 0) for hole in holes]

    def prompt(self, view: View, seat: int, moves: Sequence[Move]) -> str:
        owed, pot = _owed(view, seat), f"The pot is {count_in(view, 'pot'):,}"
        return f"{pot}, and it is {owed:,} to call." if owed else f"{pot}, and you may check."

    def label(self, view: View, seat: int, move: Move) -> str:
        labels = {"raise": "Raise to", "call": f"Call {_owed(view, seat):,}"}
        return labels.get(move.kind) or super().label(view, seat, move)

    def amounts(self, view: View, seat: int, move: RangedMove) -> Mapping[str, int]:
        sized = {
            name: amount
            for name, share in (("½ pot", 0.5), ("Pot", 1))
            if move.least <= (amount := raise_by_share(view, seat, move, share)) < move.most
        }
        return {"Least": move.least, **sized, "All in": move.most}

    def phrases(self, view: View, seat: int, moves: Sequence[Move]) -> Mapping[str, Move]:
        named = {move.kind: move for move in moves}
        found = {"call": named["check"]} if "check" in named else {}
        if call := named.get("call"):
            found["call N"] = call
        if isinstance(raising := named.get("raise"), RangedMove):
            found |= dict.fromkeys(("bet", "bet N", "reraise N", "re-raise N"), raising)
        if all_in := _all_in(view, seat, moves):
            words = ("all in", "allin", "all in N", "all in for N", "shove", "jam")
            found |= dict.fromkeys(
                (*words, f"{all_in.kind} all in", f"{all_in.text} all in"), all_in
            )
        return found


def _all_in(view: View, seat: int, moves: Sequence[Move]) -> Move | None:
    """Return the move that stakes all of the seat's chips, or as many as anyone can match."""
    last, stack = moves[-1], count_in(view, "stack", seat)
    if isinstance(last, RangedMove):
        return last.at(last.most) if last.most == count_in(view, "bet", seat) + stack else None
    can_bet = [
        owner
        for name, owner, chips in view.counters
        if name == "stack" and chips and not count_in(view, "folded", owner)
    ]
    return last if _owed(view, seat) == stack or can_bet == [seat] else None


def _top_bet(view: View) -> int:
    return max((counter.value for counter in view.counters if counter.name == "bet"), default=0)


def _owed(view: View, seat: int) -> int:
    return min(_top_bet(view) - count_in(view, "bet", seat), count_in(view, "stack", seat))


def raise_by_share(view: View, seat: int, move: RangedMove, share: float) -> int:
    """Return the legal raise that is nearest to a share of the pot, as that is after a call."""
    top = _top_bet(view)
    wanted = top + int(share * (count_in(view, "pot") + top - count_in(view, "bet", seat)))
    return min(max(wanted, move.least), move.most)
