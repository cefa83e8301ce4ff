"""Enters a policy of OpenSpiel's as a bot."""

from collections.abc import Callable
from typing import Any

from croupier_bot.answers import Choice
from croupier_bot.turn import Turn


def from_openspiel(policy: Any) -> Callable[[Turn], Choice]:
    """Return a bot that plays one of OpenSpiel's policies, in the same `openspiel:` game.

    A policy that is not a table is first made into one, so the game must be small enough for that.
    """
    is_native = hasattr(policy, "get_state_policy")  # It comes from one of the solvers in C++.
    table = policy if is_native or hasattr(policy, "policy_for_key") else policy.to_tabular()

    def choose(turn: Turn) -> Choice:
        found = table.get_state_policy(turn.text) if is_native else None
        chances = dict(found or enumerate(table.policy_for_key(turn.text)))
        return {move.text: chances.get(int(move.kind), 0) for move in turn.moves}

    return choose
