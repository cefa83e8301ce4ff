"""Spades, as it is taught to people."""

from collections.abc import Mapping, Sequence

from referee.game import Move, Rules, Seen, View
from referee.games import tricks
from referee.teaching import Example, Look

BAGS = 10


class Lessons(tricks.Lessons):
    look = Look(tricks=True, total="total")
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

    def goal(self, rules: Rules) -> str:
        target = rules["target"]
        return f"The first side to {target} wins, and one at -{target} loses." if target else ""

    def comment(self, rules: Rules, seen: Seen) -> str:
        """Explain a bag penalty, at the last trick."""
        is_over = sum(seen.counter("tricks", seat) for seat in tricks.SEATS) == 13
        if seen.events[-1].kind != "trick" or not is_over or not rules["bag_penalty"]:
            return ""
        said = []
        for one, other in ((0, 2), (1, 3)):
            over = sum(seen.counter("tricks", s) - seen.counter("bid", s) for s in (one, other))
            # Its bags can be fewer than it has just taken only if some have been paid for.
            if penalties := -((seen.counter("bags", one) - over) // BAGS) if over > 0 else 0:
                cost = penalties * int(rules["bag_penalty"])
                said.append(
                    f"seat {one} and seat {other} reach {BAGS} bags, which are tricks over their "
                    f"bids, and lose {cost} for it"
                )
        return "; ".join(said)

    def phrases(self, view: View, seat: int, moves: Sequence[Move]) -> Mapping[str, Move]:
        found: dict[str, Move] = {}
        for move in (move for move in moves if not move.cards):
            count = move.text.removeprefix("bid ")
            ways = [count, f"{count} tricks", f"{count} trick", *(["nil"] if count == "0" else [])]
            found |= {f"{verb}{way}": move for way in ways for verb in ("", "bid ")}
        return found

    def prompt(self, view: View, seat: int, moves: Sequence[Move]) -> str:
        if not moves[0].cards:
            partner = (seat + 2) % 4
            bids = [c.value for c in view.counters if c[:2] == ("bid", partner)]
            told = f" and bid {bids[0] or 'nil'}" if bids else ""
            return (
                f"Seat {partner} is your partner{told}. "
                "How many tricks will you take? A bid of 0 is nil."
            )
        return super().prompt(view, seat, moves)
