"""Finds a house bot by name. Those that know a game's rules are in a module named for it."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TypeAlias

from croupier_bot import Bot, Choice, Turn
from referee.simulation import game_named
from tournaments.house import PLANNERS, simple

Strategy: TypeAlias = Callable[[Turn], Choice]


@cache
def _planner_for(name: str) -> Strategy:
    if (game := game_named(name).plays_like) not in PLANNERS:
        return simple.lowest
    found: Strategy = import_module(f"tournaments.house.{game}.planner").planner
    return found


def planner(turn: Turn) -> Choice:
    return _planner_for(turn.game)(turn)


def strategy(name: str) -> Strategy:
    """Return one of the house bots that keep no memory."""
    if name == "shark":
        from tournaments.house.holdem.shark import shark

        return shark
    return planner if name == "planner" else simple.STRATEGIES[name]


def house_bot(name: str, samples: int | None = None) -> Strategy | type[Bot]:
    if name == "searcher":
        from tournaments.house.searcher import Searcher

        return type(
            "Searcher", (Searcher,), {"samples": samples, "fallback": staticmethod(planner)}
        )
    return strategy(name)
