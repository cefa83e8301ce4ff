"""Thirteen, where every run must be of one suit."""

from collections.abc import Sequence

from referee.game import Move, Rules
from referee.games.thirteen import Thirteen, ThirteenState
from referee.teaching import Example


def is_allowed(move: Move) -> bool:
    return move.kind != "run" or len({card[1] for card in move.cards}) == 1


class SuitedState(ThirteenState):
    def moves(self) -> Sequence[Move]:
        return [move for move in super().moves() if is_allowed(move)]


class SuitedRuns(Thirteen):
    name = "suited-runs"
    summary = "Thirteen, where every run must be of one suit"
    state_class = SuitedState

    def explain(self, rules: Rules, seats: int) -> Sequence[str | Example]:
        usual = [each for each in super().explain(rules, seats) if isinstance(each, str)]
        return [*usual, "In this club, every run must be of one suit."]
